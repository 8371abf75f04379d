// Draws the health indicator, the hours left and other figures against running time.

/** @import {Axis, Point} from './axis.js' */
/** @import {Marker} from './plot.js' */
import { fromZero, highest, lowest, nearest, within } from './axis.js';
import { Plot, key, zoomed } from './plot.js';
import { age, rounded } from './words.js';

/** @type {(from: number, to: number) => Axis} */
export const ageAxis = (from, to) => ({ title: 'Running hours', from, to: Math.max(to, from + 0.001) });

/** @type {(hours: number | null) => Marker[]} */
export const onsetMarker = (hours) =>
	(hours === null ? [] : [{ x: hours, label: `Onset, ${age(hours)}`, style: 'marker' }]);

/**
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], hi: Point[], threshold: number | null}} trend
 */
export function drawHI(figure, { x, markers, hi, threshold }) {
	// A scale of at least 0.1 keeps a sound bearing's creep from looking like a climb.
	const top = Math.max(0.1, 1.05 * Math.max(threshold ?? 0, highest(hi)));
	const summary = `The health indicator has reached ${hi[hi.length - 1][1].toFixed(3)}`;
	const plot = new Plot(figure, summary, x, { title: 'HI', from: 0, to: Math.min(top, 1) }, markers);
	plot.line('line', 'Health indicator', hi);
	if (threshold !== null) plot.line('limit', 'Onset threshold', [[x.from, threshold], [x.to, threshold]]);
	plot.readout(hi, ([hours, value]) => `${value.toFixed(3)} at ${age(hours)}`);
}

/**
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], middle: Point[], low: Point[], high: Point[]}} estimate
 */
export function drawHours(figure, { x, markers, middle, low, high }) {
	/** @type {(point: Point) => string} */
	const describe = ([hours, left]) => {
		const [least, most] = [low, high].map((end) => rounded(nearest(end, hours)[1], 2));
		return `${rounded(left, 2)} (${least} to ${most}) at ${age(hours)}`;
	};
	const from = 10 ** Math.floor(Math.log10(Math.max(lowest(low), 0.001)));
	const to = 10 ** Math.ceil(Math.log10(Math.max(10 * from, highest(high))));
	const y = { title: 'Hours left', from, to, log: true };
	const plot = new Plot(figure, `Hours left: ${describe(middle[middle.length - 1])}`, x, y, markers);
	plot.band('80% band', low, high);
	plot.line('line', 'Estimate', middle);
	plot.readout(middle, describe);
}

/**
 * Draws several curves in one unit.
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], unit: string, curves: {label: string, style: string, points: Point[]}[]}} trends
 */
export function drawTrends(figure, trends) {
	const { markers, unit, curves } = trends;
	const x = zoomed(figure, trends.x);
	const all = curves.flatMap(({ points }) => within(points, x));
	const plot = new Plot(figure, `${unit}, up to ${rounded(highest(all))}`, x, fromZero(unit, all), markers);
	// The highest goes first, so that its scatter hides no other.
	for (const { style, points } of curves.toSorted((a, b) => highest(b.points) - highest(a.points))) {
		plot.line(`thin ${style}`, '', within(points, x));
	}
	plot.caption.append(...curves.map(({ label, style }) => key(`thin ${style}`, label)));
	plot.readout(all, ([hours, value]) => `${rounded(value)} at ${age(hours)}`);
	plot.zoom(() => drawTrends(figure, trends));
}
