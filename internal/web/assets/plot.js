// Draws a chart's axes and marks as SVG, at the width of its figure.

/** @import {Axis, Point} from './axis.js' */
import { nearest, scale, ticks } from './axis.js';
import { html, svg } from './dom.js';
import { letterWidth, spread } from './labels.js';
import { rounded } from './words.js';

/** @typedef {{x: number, label?: string, style: string}} Marker */

const areaHeight = 172;
const margin = { left: 46, right: 12, top: 22, bottom: 36 };
const labelRow = 22;
// A shorter drag, in pixels, is a click.
const leastDrag = 8;

/** @type {WeakMap<HTMLElement, {from: number, to: number}>} */
const zooms = new WeakMap();

/** @type {(figure: HTMLElement, whole: Axis) => Axis} */
export const zoomed = (figure, whole) => ({ ...whole, ...zooms.get(figure) });

/** @type {(style: string, label: string) => HTMLElement} */
export const key = (style, label) => {
	const sample = svg('path', { class: style, d: style === 'band' ? 'M0 0h24v10H0z' : 'M0 5h24' });
	return html('span', {}, svg('svg', { 'aria-hidden': 'true' }, sample), label);
};

/** @type {(x: number, y: number, anchor: string, content: string, style?: string) => SVGElement} */
const text = (x, y, anchor, content, style = '') => svg('text', { x, y, 'text-anchor': anchor, class: style }, content);

export class Plot {
	/**
	 * @param {HTMLElement} figure
	 * @param {string} summary What the chart shows, for those who cannot see it.
	 * @param {Axis} x
	 * @param {Axis} y
	 * @param {Marker[]} markers Upright lines, the most important first.
	 */
	constructor(figure, summary, x, y, markers = []) {
		const shown = markers.filter((marker) => marker.x >= x.from && marker.x <= x.to);
		const longestTick = Math.max(...ticks(y, 6).map((value) => rounded(value).length));
		const left = Math.max(margin.left, Math.ceil(longestTick * letterWidth) + 9);
		const top = margin.top + (shown.some(({ label }) => label) ? labelRow : 0);
		this.figure = figure;
		this.xAxis = x;
		this.width = figure.clientWidth;
		this.height = top + areaHeight + margin.bottom;
		this.area = { left, right: this.width - margin.right, top, bottom: top + areaHeight };
		this.x = scale(x, left, this.area.right);
		this.y = scale(y, this.area.bottom, top);
		this.marks = svg('g', { class: 'curves' });
		this.cursor = svg('g');
		this.svg = svg('svg', { viewBox: `0 0 ${this.width} ${this.height}`, role: 'img', 'aria-label': summary },
			...this.#axes(x, y), ...this.#markers(shown), this.marks, this.cursor);
		this.box = html('div', { class: 'plot' }, this.svg);
		this.caption = html('figcaption');
		figure.replaceChildren(this.box, this.caption);
	}

	/** @type {(x: Axis, y: Axis) => SVGElement[]} */
	#axes = (x, y) => {
		const { left, right, top, bottom } = this.area;
		return [
			...ticks(y, 6).flatMap((value) => [
				svg('path', { class: 'grid', d: `M${left} ${this.y(value)}H${right}` }),
				text(left - 6, this.y(value) + 4, 'end', rounded(value)),
			]),
			...ticks(x, Math.max(this.width / 70, 3)).flatMap((value) => [
				svg('path', { class: 'grid', d: `M${this.x(value)} ${top}V${bottom + 4}` }),
				text(this.x(value), bottom + 17, this.x(value) > right - 8 ? 'end' : 'middle', rounded(value, 7)),
			]),
			text(0, 11, 'start', y.title),
			text((left + right) / 2, this.height - 3, 'middle', x.title),
		];
	};

	/** @type {(markers: Marker[]) => SVGElement[]} */
	#markers = (markers) => {
		const { top, bottom } = this.area;
		const labels = markers.flatMap(({ x, label, style }) => (label ? [{ at: this.x(x), label, style }] : []));
		return [
			...markers.toReversed().map(({ x, style }) =>
				svg('path', { class: style, d: `M${this.x(x)} ${top}V${bottom}` })),
			...spread(labels, 0, this.width).flatMap(({ at, centre, label, style }) => [
				svg('path', { class: `${style} leader`, d: `M${centre} ${top - 11}L${at} ${top}` }),
				text(centre, top - 15, 'middle', label, `${style} label`),
			]),
		];
	};

	/** @type {(points: Point[]) => string} */
	#path = (points) => `M${points.map(([x, y]) => `${this.x(x).toFixed(1)} ${this.y(y).toFixed(1)}`).join('L')}`;

	/** @type {(event: PointerEvent) => number} */
	#valueAt = (event) => {
		const { left, right } = this.area;
		const pixels = { title: '', from: left, to: right };
		return scale(pixels, this.xAxis.from, this.xAxis.to)(event.clientX - this.box.getBoundingClientRect().left);
	};

	/**
	 * @param {string} style
	 * @param {string} label It is left out of the caption if it is ''.
	 * @param {Point[]} points
	 */
	line(style, label, points) {
		if (points.length === 0) return;
		// The empty last stroke shows a line of one point as a dot.
		this.marks.append(svg('path', { class: style, d: `${this.#path(points)}h0` }));
		if (label) this.caption.append(key(style, label));
	}

	/**
	 * @param {string} label
	 * @param {Point[]} low
	 * @param {Point[]} high
	 */
	band(label, low, high) {
		this.line('band', label, [...low, ...[...high].reverse()]);
	}

	/**
	 * Describes the point that is nearest to the pointer. Where several share its pixel, that is the highest.
	 * @param {Point[]} points
	 * @param {(point: Point) => string} describe
	 */
	readout(points, describe) {
		if (points.length === 0) return;
		const { right, top, bottom } = this.area;
		/** @type {(event: PointerEvent) => void} */
		const show = (event) => {
			const at = this.x(nearest(points, this.#valueAt(event))[0]);
			const point = points.filter(([x]) => Math.abs(this.x(x) - at) <= 1).reduce((a, b) => (b[1] > a[1] ? b : a));
			this.cursor.replaceChildren(
				svg('path', { class: 'cursor', d: `M${this.x(point[0])} ${top}V${bottom}` }),
				text(right, 11, 'end', describe(point), 'readout'));
		};
		this.box.addEventListener('pointermove', show);
		this.box.addEventListener('pointerdown', show);
		this.box.onpointerleave = (event) => event.pointerType === 'mouse' && this.cursor.replaceChildren();
	}

	/**
	 * Lets a mouse drag across a range to enlarge it. The chart must take its axis from zoomed().
	 * @param {() => void} redraw
	 */
	zoom(redraw) {
		const range = svg('path', { class: 'band' });
		this.svg.append(range);
		if (zooms.has(this.figure)) {
			const button = html('button', { type: 'button' }, 'Zoom out');
			button.onclick = () => zooms.delete(this.figure) && redraw();
			this.caption.append(button);
		} else {
			this.caption.append(html('span', { class: 'for-mouse' }, 'Drag to zoom'));
		}
		this.box.classList.add('zooms');
		this.box.onpointerdown = (down) => {
			if (down.pointerType !== 'mouse' || down.button !== 0) return;
			const start = this.#valueAt(down);
			this.box.setPointerCapture(down.pointerId);
			this.box.onpointermove = (move) => {
				const end = this.x(this.#valueAt(move));
				range.setAttribute('d', `M${this.x(start)} ${this.area.top}v${areaHeight}H${end}v${-areaHeight}z`);
			};
			this.box.onpointerup = (up) => {
				const [from, to] = [start, this.#valueAt(up)].sort((a, b) => a - b);
				if (this.x(to) - this.x(from) >= leastDrag) zooms.set(this.figure, { from, to });
				redraw();
			};
		};
	}
}
