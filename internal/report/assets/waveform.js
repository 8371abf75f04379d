// Draws acceleration against time.

/** @import {Axis, Point} from './web/axis.js' */
import { highest, lowest } from './web/axis.js';
import { Plot } from './web/plot.js';
import { rounded } from './web/words.js';

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, x: Axis, points: Point[]}} waveform
 */
export function drawWaveform(figure, { channel, x, points }) {
	const top = 1.05 * Math.max(highest(points), -lowest(points), 1e-6);
	const y = { title: 'Acceleration, g', from: -top, to: top };
	const plot = new Plot(figure, `Waveform of channel ${channel}`, x, y);
	plot.line('thin', '', points);
	plot.readout(points, ([seconds, g]) => `${rounded(g)} g at ${rounded(seconds, 6)} s`);
}
