// Draws the health indicator, the remaining useful life and other figures against running time.

/** @import {Aim, Axis, Curve} from './chart.js' */
/** @import {Marker} from './markers.js' */
/** @import {Point} from './points.js' */
/** @import {Change} from './types.js' */
import { drawChart, drawNothing, fromZero, keysOf } from './chart.js';
import { highest, least, nearest } from './points.js';
import { lineNames, sourceOf } from './spectra.js';
import { age, capital, rounded, spaced } from './words.js';

export const hiHint = 'How far the spectrum has changed. It does not set the stage.';

/** @type {(from: number, to: number) => Axis} */
export const ageAxis = (from, to) => ({ title: 'Running hours', from, to: Math.max(to, from + 0.001) });

/** @type {(hours: number | null) => Marker[]} */
export const onsetMarker = (hours) => (hours === null ? [] : [{ x: hours, label: 'HI onset', style: 'marker' }]);

/** @type {(change: Change) => boolean} */
const endsLearning = ({ from, to }) => from === 'learning' && to === 'healthy';

/**
 * Marks the changes of stage and then the parts that were named, the newest of each first.
 * @type {(events: Change[]) => Marker[]} The oldest first.
 */
export const alarmMarkers = (events) => [
	...events.filter((change) => change.changed === 'stage' && !endsLearning(change)).reverse(),
	...events.filter(({ changed, to }) => changed === 'fault' && to !== 'none').reverse(),
].map(({ running_hours: x, to }) => ({ x, label: capital(spaced(to)), style: `marker named ${to}` }));

/** @type {(pointsOf: (part: string) => Point[]) => Curve[]} */
export const partCurves = (pointsOf) => Object.entries(lineNames)
	.map(([part, name]) => ({ label: `${sourceOf(part)} (${name})`, style: part, points: pointsOf(part) }))
	.filter(({ points }) => points.length > 0);

/**
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], hi: Point[], threshold: number | null}} trend
 */
export function drawHI(figure, { x, markers, hi, threshold }) {
	/** @type {Curve[]} */
	const curves = [{ label: 'Health indicator', style: 'line', points: hi }];
	if (threshold !== null) {
		curves.push({ label: 'HI onset threshold', style: 'limit', points: [[x.from, threshold], [x.to, threshold]] });
	}
	/**
	 * A scale of at least 0.1 keeps a healthy bearing's creep from looking like a climb.
	 * @type {(low: number, high: number) => [number, number]}
	 */
	const range = (low, high) => [0, Math.min(Math.max(0.1, 1.05 * high), 1)];
	/** @param {Aim} aim */
	const read = (aim) => {
		const point = nearest(hi, aim.x);
		return { point, text: `${point[1].toFixed(3)} at ${age(point[0])}` };
	};
	const summary = `The health indicator has reached ${hi[hi.length - 1][1].toFixed(3)}`;
	drawChart(figure, { summary, x, y: { title: 'HI', range }, curves, markers, read });
}

/** @type {(low: number, high: number) => [number, number]} */
const wholeDecades = (low, high) => {
	const bottom = 10 ** Math.floor(Math.log10(Math.max(low, 0.001)));
	return [bottom, 10 ** Math.ceil(Math.log10(Math.max(10 * bottom, high)))];
};

/**
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], middle: Point[], low: Point[], high: Point[]}} estimate
 */
export function drawHours(figure, { x, markers, middle, low, high }) {
	/** @param {{x: number}} aim */
	const read = (aim) => {
		const point = nearest(middle, aim.x);
		const [fewest, most] = [low, high].map((end) => rounded(nearest(end, aim.x)[1], 2));
		return { point, text: `${rounded(point[1], 2)} (${fewest} to ${most}) at ${age(point[0])}` };
	};
	drawChart(figure, {
		summary: `Hours left: ${read({ x: x.to }).text}`,
		x, y: { title: 'Hours left', range: wholeDecades, log: true },
		curves: [
			{ label: '80% band', style: 'band', points: high },
			{ label: '', style: 'band', points: low },
			{ label: 'Estimate', style: 'line', points: middle },
		],
		markers, read,
	});
}

/**
 * Draws several curves in one unit.
 * @param {HTMLElement} figure
 * @param {{x: Axis, markers: Marker[], unit: string, curves: Curve[]}} trends
 */
export function drawTrends(figure, { x, markers, unit, curves: all }) {
	const curves = all.filter(({ points }) => points.length > 0).map((c) => ({ ...c, style: `thin ${c.style}` }));
	if (curves.length === 0) {
		drawNothing(figure, 'It was not measured in this time.');
		return;
	}
	/** @param {Aim} aim */
	const read = (aim) => {
		const candidates = curves.map(({ label, points }) => ({ label, point: nearest(points, aim.x) }));
		const { label, point } = least(candidates, (candidate) => Math.abs(candidate.point[1] - aim.y));
		const value = unit === 'Kurtosis' ? rounded(point[1]) : `${rounded(point[1])} ${unit}`;
		return { point, text: `${label}: ${value} at ${age(point[0])}` };
	};
	// The highest goes first, so that its scatter hides no other.
	const stacked = curves.toSorted((a, b) => highest(b.points) - highest(a.points));
	drawChart(figure, {
		summary: `${unit}, up to ${rounded(highest(stacked[0].points))}`,
		x, y: { title: unit, range: fromZero },
		curves: stacked, markers, read, caption: keysOf(curves),
	});
}
