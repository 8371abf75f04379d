// Words a chart as uPlot's options. A canvas knows no classes, so the style sheet is asked for each pen.

/** @import {Spec} from './chart.js' */
import { svg } from './dom.js';
import { letterWidth } from './labels.js';
import { rounded } from './words.js';

const font = '11.5px system-ui, sans-serif';
// Pixels.
const areaHeight = 172;
const axisHeight = 22;
const titleHeight = 16;
const leastAxisWidth = 44;

/** @type {(spec: Spec) => number} */
const topMargin = ({ markers }) => (markers?.some(({ label }) => label) ? 30 : 8);

/** @type {(spec: Spec) => number} */
export const heightOf = (spec) => topMargin(spec) + areaHeight + axisHeight + titleHeight;

/** @type {(style: string) => {stroke: string, fill: string, width: number, dash: number[]}} */
const pen = (style) => {
	const path = svg('path', { class: style });
	const holder = document.body.appendChild(svg('svg', {}, path));
	const { stroke, fill, strokeWidth, strokeDasharray } = getComputedStyle(path);
	holder.remove();
	const dash = strokeDasharray.match(/[\d.]+/g)?.map((length) => Number(length) * devicePixelRatio) ?? [];
	return { stroke, fill, width: parseFloat(strokeWidth), dash };
};

/** @type {(plot: uPlot, axis: number, from: number, to: number) => number[]} */
const decades = (plot, axis, from, to) => {
	const first = Math.ceil(Math.log10(from) - 1e-9);
	return Array.from({ length: Math.floor(Math.log10(to) + 1e-9) - first + 1 }, (_, i) => 10 ** (first + i));
};

/** @type {(plot: uPlot, labels: string[] | null) => number} */
const axisWidth = (plot, labels) =>
	Math.max(leastAxisWidth, ...(labels ?? []).map(({ length }) => Math.ceil(length * letterWidth) + 9));

/** @type {(spec: Spec) => uPlot.Axis[]} */
const axesOf = ({ x, y, paint }) => {
	const rule = { stroke: pen('grid').stroke, width: 1 };
	/** @type {uPlot.Axis} */
	const axis = {
		font, gap: 3, stroke: pen('tick').fill, grid: { ...rule, show: !paint }, ticks: { ...rule, size: 4 },
		values: (plot, ticks) => ticks.map((tick) => rounded(tick || 0, 7)),
	};
	return [
		{ ...axis, size: axisHeight, space: 60, label: x.title, labelFont: font, labelSize: titleHeight },
		{ ...axis, size: axisWidth, space: 26, ...(y.log && { splits: decades }) },
	];
};

/** @type {(plot: uPlot, series: number) => boolean} */
const isOnePoint = (plot, series) => [...plot.data[series]].filter(Number.isFinite).length === 1;

/** @type {(style: string) => uPlot.Series} */
const seriesOf = (style) => {
	if (style === 'band') return { width: 0, stroke: 'transparent', points: { show: false } };
	const { stroke, width, dash } = pen(style);
	return { stroke, width, dash, pxAlign: 0, points: { show: isOnePoint, fill: stroke } };
};

/**
 * Names all that is fixed in a plot once it is made.
 * @type {(spec: Spec) => string}
 */
export const layoutOf = ({ x, y, curves }) =>
	[x.title, y.log, getComputedStyle(document.body).color, ...curves.map(({ style }) => style)].join();

/**
 * @param {() => Spec} current It gives the newest spec, which has the first one's layout.
 * @returns {Omit<uPlot.Options, 'width' | 'height'>}
 */
export function optionsOf(current) {
	const spec = current();
	const band = 1 + spec.curves.findIndex(({ style }) => style === 'band');
	/** @type {uPlot.Range.Function} */
	const range = (plot, low, high) => current().y.range(low ?? 0, high ?? 0);
	return {
		padding: [() => topMargin(current()), 16, 0, 0],
		legend: { show: false },
		cursor: { show: false },
		scales: { x: { time: false }, y: { range, distr: spec.y.log ? 3 : 1 } },
		axes: axesOf(spec),
		series: [{}, ...spec.curves.map(({ style }) => seriesOf(style))],
		bands: band > 0 ? [{ series: [band, band + 1], fill: pen('band').fill }] : [],
	};
}
