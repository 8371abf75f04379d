// Draws acceleration against time.

/** @import {Aim, Axis} from './chart.js' */
/** @import {Point} from './points.js' */
import { drawChart } from './chart.js';
import { peakNear } from './points.js';
import { rounded } from './words.js';

/** @type {(seconds: number) => string} */
export const instant = (seconds) => `${rounded(seconds, 6)} s`;

/** @type {(low: number, high: number) => [number, number]} */
const aboutZero = (low, high) => {
	const top = 1.05 * Math.max(high, -low, 1e-6);
	return [-top, top];
};

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, x: Axis, points: Point[], label?: string}} waveform
 */
export function drawWaveform(figure, { channel, x, points, label = '' }) {
	/** @param {Aim} aim */
	const read = (aim) => {
		const point = peakNear(points, aim, Math.abs);
		return { point, text: `${rounded(point[1])} g at ${instant(point[0])}` };
	};
	drawChart(figure, {
		summary: `Waveform of channel ${channel}`,
		x, y: { title: 'Acceleration, g', range: aboutZero },
		curves: [{ label, style: 'thin', points }], read,
	});
}
