// Draws spectra against time as a picture.

/** @import {Axis} from './axis.js' */
/** @import {Marker} from './plot.js' */
/** @import {Column} from './types.js' */
import { html } from './dom.js';
import { Plot } from './plot.js';
import { rounded } from './words.js';

// Lightness rises all the way, so the order can be read without colour.
const ramp = [[10, 14, 40], [42, 58, 140], [150, 66, 150], [236, 130, 84], [255, 244, 184]];
const leastSpanDB = 20;
const mostSpanDB = 60;

/** @type {(share: number) => number[]} */
const colour = (share) => {
	const at = Math.min(Math.max(share, 0), 0.9999) * (ramp.length - 1);
	const [below, above] = ramp.slice(Math.floor(at));
	return [...below.map((part, i) => part + (above[i] - part) * (at % 1)), 255];
};

/** @type {(width: number, height: number, share: (x: number, y: number) => number) => HTMLCanvasElement} */
const paint = (width, height, share) => {
	const image = new ImageData(width, height);
	for (let i = 0; i < width * height; i++) image.data.set(colour(share(i % width, Math.floor(i / width))), 4 * i);
	const canvas = /** @type {HTMLCanvasElement} */ (html('canvas', { width, height }));
	canvas.getContext('2d')?.putImageData(image, 0, 0);
	return canvas;
};

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${(100 * part) / whole}%`;

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, x: Axis, nyquist: number, floor: number, columns: Column[], markers?: Marker[]}} picture
 *   A column's levels are bytes in base64, in dB above the floor. One of them at least must have some.
 */
export function drawSpectrogram(figure, { channel, x, nyquist, floor, columns, markers }) {
	const decoded = columns.map(({ levels }) => Uint8Array.from(atob(levels), (letter) => letter.charCodeAt(0)));
	const known = decoded.filter((levels) => levels.length > 0);
	const high = Math.max(...known.map((levels) => Math.max(...levels)));
	const low = Math.min(...known.map((levels) => Math.min(...levels)));
	const span = Math.min(Math.max(high - low, leastSpanDB), mostSpanDB);
	const y = { title: 'Frequency, Hz', from: 0, to: nyquist };
	const plot = new Plot(figure, `Spectrogram of channel ${channel}`, x, y, markers);
	const { left, right, top, bottom } = plot.area;
	const bands = known[0].length;
	// Each pixel shows the next column, because a column stands for the time before it.
	const places = columns.map(({ end }) => plot.x(end) - left);
	const shown = Array.from({ length: right - left }, (_, i) =>
		decoded[places.findIndex((place) => place >= i)] ?? []);
	const canvas = paint(shown.length, bands, (i, row) => 1 - (high - (shown[i][bands - 1 - row] ?? 0)) / span);
	shown.forEach((levels, i) => levels.length === 0 && canvas.getContext('2d')?.clearRect(i, 0, 1, bands));
	// In shares, so that it follows the axes when a printer scales them.
	Object.assign(canvas.style, {
		left: percent(left, plot.width), width: percent(right - left, plot.width),
		top: percent(top, plot.height), height: percent(bottom - top, plot.height),
	});
	plot.box.append(canvas);
	const legend = paint(64, 1, (i) => i / 63);
	const topDB = floor + high;
	plot.caption.append(html('span', {}, rounded(topDB - span), legend, `${rounded(topDB)} dB re 1 g²/Hz`));
	if (known.length < decoded.length) plot.caption.append(html('span', {}, 'Blank while the sensor was out.'));
}
