// Draws spectra against time as a picture.

/** @import {Axis, Spec} from './chart.js' */
/** @import {Marker} from './markers.js' */
/** @import {Column} from './types.js' */
import { drawChart } from './chart.js';
import { html } from './dom.js';
import { rounded } from './words.js';

// Lightness rises all the way, so the order can be read without colour.
const ramp = [[10, 14, 40], [42, 58, 140], [150, 66, 150], [236, 130, 84], [255, 244, 184]];
const leastSpanDB = 20;
const mostSpanDB = 60;

/** @type {(fraction: number) => number[]} */
const colour = (fraction) => {
	const at = Math.min(Math.max(fraction, 0), 0.9999) * (ramp.length - 1);
	const [below, above] = ramp.slice(Math.floor(at));
	return [...below.map((part, i) => part + (above[i] - part) * (at % 1)), 255];
};

/**
 * A fraction of NaN leaves its pixel blank.
 * @type {(width: number, height: number, fraction: (x: number, y: number) => number) => HTMLCanvasElement}
 */
const picture = (width, height, fraction) => {
	const image = new ImageData(width, height);
	for (let i = 0; i < width * height; i++) {
		const value = fraction(i % width, Math.floor(i / width));
		if (!Number.isNaN(value)) image.data.set(colour(value), 4 * i);
	}
	const canvas = /** @type {HTMLCanvasElement} */ (html('canvas', { width, height }));
	canvas.getContext('2d')?.putImageData(image, 0, 0);
	return canvas;
};

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, x: Axis, nyquist: number, floor: number, columns: Column[], markers?: Marker[],
 *   when: (x: number) => string}} spectrogram
 *   A column's levels are bytes in base64, in dB above the floor. One of them at least must have some.
 */
export function drawSpectrogram(figure, { channel, x, nyquist, floor, columns, markers, when }) {
	const decoded = columns.map(({ levels }) => Uint8Array.from(atob(levels), (letter) => letter.charCodeAt(0)));
	const known = decoded.filter((levels) => levels.length > 0);
	const high = Math.max(...known.map((levels) => Math.max(...levels)));
	const low = Math.min(...known.map((levels) => Math.min(...levels)));
	const span = Math.min(Math.max(high - low, leastSpanDB), mostSpanDB);
	const bands = known[0].length;
	const bandHz = nyquist / bands;
	/**
	 * A column stands for the time before it.
	 * @type {(at: number) => ArrayLike<number>}
	 */
	const levelsAt = (at) => decoded[columns.findIndex(({ end }) => end >= at)] ?? [];
	/** @param {uPlot} plot */
	const paint = (plot) => {
		const shown = Array.from({ length: plot.over.clientWidth || 1 }, (_, i) => levelsAt(plot.posToVal(i, 'x')));
		return picture(shown.length, bands, (i, row) => 1 - (high - shown[i][bands - 1 - row]) / span);
	};
	/** @type {Spec['read']} */
	const read = (aim) => {
		const band = Math.min(Math.max(Math.floor(aim.y / bandHz), 0), bands - 1);
		const hz = (band + 0.5) * bandHz;
		const level = levelsAt(aim.x)[band];
		const value = level === undefined ? 'not measured' : `${floor + level} dB`;
		return { point: [aim.x, hz], text: `${rounded(hz)} Hz: ${value} at ${when(aim.x)}` };
	};
	const topDB = floor + high;
	const scale = picture(64, 1, (i) => i / 63);
	drawChart(figure, {
		summary: `Spectrogram of channel ${channel}`,
		x, y: { title: 'Frequency, Hz', range: () => [0, nyquist] },
		curves: [], markers, paint, read,
		caption: [
			html('span', {}, rounded(topDB - span), scale, `${rounded(topDB)} dB re 1 g²/Hz`),
			...(known.length < decoded.length ? [html('span', {}, 'Blank while the sensor was out.')] : []),
		],
	});
}
