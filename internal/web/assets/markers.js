// Draws a chart's upright lines, with their labels in a row above it.

import { svg } from './dom.js';
import { spread } from './labels.js';

/** @typedef {{x: number, label?: string, style: string}} Marker */

// Lines that are fewer pixels apart run together into a block.
const leastGap = 3;

/**
 * @param {Marker[]} markers The most important first. One that would crowd an earlier one is left out.
 * @param {uPlot} plot
 * @returns {SVGElement[]} In pixels from the corner of the plot's area.
 */
export function drawMarkers(markers, plot) {
	const { offsetLeft: left, clientWidth: width, clientHeight: height } = plot.over;
	/** @type {(Marker & {at: number})[]} */
	const shown = [];
	for (const marker of markers) {
		const at = plot.valToPos(marker.x, 'x');
		const clear = shown.every((other) => Math.abs(other.at - at) >= leastGap);
		if (clear && at >= 0 && at <= width + 1) shown.push({ ...marker, at });
	}
	const labels = shown.flatMap(({ at, label, style }) => (label ? [{ at, label, style }] : []));
	return [
		...shown.toReversed().map(({ at, style }) => svg('path', { class: style, d: `M${at} 0V${height}` })),
		...spread(labels, -left, plot.width - left).flatMap(({ at, centre, label, style }) => [
			svg('path', { class: `${style} leader`, d: `M${centre} -11L${at} 0` }),
			svg('text', { class: `${style} label`, x: centre, y: -15 }, label),
		]),
	];
}
