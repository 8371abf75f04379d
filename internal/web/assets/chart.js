// Shows a chart with uPlot. Its zoom and the value that was picked outlast new data.

/** @import {Marker} from './markers.js' */
/** @import {Point, Span} from './points.js' */
import { empty, html, refill, svg } from './dom.js';
import { followPointer } from './gestures.js';
import { drawMarkers } from './markers.js';
import { heightOf, layoutOf, optionsOf } from './options.js';

/** @typedef {Span & {title: string}} Axis */
/** @typedef {{label: string, style: string, points: Point[]}} Curve */
/** @typedef {{x: number, y: number, reach: Span}} Aim Where a pointer is, and what it may have meant. */

/**
 * @typedef {object} Spec
 * @property {string} summary What it shows, for those who cannot see it.
 * @property {Axis} x All that can be shown.
 * @property {Span} [opening] What is shown until the user zooms, if not all.
 * @property {{title: string, log?: boolean, range: (low: number, high: number) => [number, number]}} y
 *   Its range follows the values in view.
 * @property {Curve[]} curves The last lies on top. Two in the style "band" are the top and the bottom of one.
 * @property {Marker[]} [markers]
 * @property {(plot: uPlot) => HTMLCanvasElement} [paint] It makes a picture that fills the plot's area.
 * @property {(aim: Aim) => {point: Point, text: string}} read
 * @property {Node[]} [caption] In place of a key for each curve that has a label.
 */

const zoomStep = 4;
// It keeps the axis within what its labels can tell apart.
const mostZoom = 10_000;
// Pixels by which each may miss.
const mouseReach = 6;
const fingerReach = 18;

/** @type {(style: string, label: string) => HTMLElement} */
export const key = (style, label) => {
	const sample = svg('path', { class: style, d: style === 'band' ? 'M0 0h24v10H0z' : 'M0 5h24' });
	return html('span', {}, svg('svg', { 'aria-hidden': 'true' }, sample), label);
};

/** @type {(curves: Curve[]) => HTMLElement[]} */
export const keysOf = (curves) => curves.filter(({ label }) => label).map(({ style, label }) => key(style, label));

/** @type {(low: number, high: number) => [number, number]} */
export const fromZero = (low, high) => [0, 1.05 * Math.max(high, 1e-6)];

/** @type {(spec: Spec) => uPlot.AlignedData} */
const dataOf = ({ x, curves }) => uPlot.join([
	[[x.from, x.to]],
	...curves.map(({ points }) =>
		/** @type {uPlot.AlignedData} */ ([points.map(([at]) => at), points.map(([, y]) => y)])),
]);

/** @type {(whole: Span, centre: number, width: number) => Span} */
const spanAbout = (whole, centre, width) => {
	const all = whole.to - whole.from;
	const size = Math.min(Math.max(width, all / mostZoom), all);
	const from = Math.max(Math.min(centre - size / 2, whole.to - size), whole.from);
	return { from, to: from + size };
};

/** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
const button = (text, label, onclick) =>
	Object.assign(html('button', { type: 'button', 'aria-label': label, title: label }, text), { onclick });

class Chart {
	#spec;
	/** @type {uPlot | undefined} */
	#plot;
	#layout = '';
	/** @type {Span | undefined} */
	#zoom;
	/** @type {{x: number, y: number, pixels: number} | undefined} */
	#picked;

	#readout = html('span', { class: 'readout' });
	#box = html('div', { class: 'plot', role: 'img' });
	#markers = svg('svg', { class: 'markers' });
	#cursor = svg('svg', { class: 'cursor' });
	#caption = html('figcaption');
	#zoomOut = button('−', 'Zoom out', () => this.#zoomBy(zoomStep));
	#zoomIn = button('+', 'Zoom in', () => this.#zoomBy(1 / zoomStep));
	parts = [html('div', { class: 'toolbar' }, this.#readout, this.#zoomOut, this.#zoomIn), this.#box, this.#caption];

	/** @param {Spec} spec */
	constructor(spec) {
		this.#spec = spec;
		followPointer(this.#box, {
			point: (event) => this.#pick(event),
			leave: () => this.#pick(),
			drag: (start, now) => this.#select(this.#pixelsBetween(start, now)),
			drop: (start, end) => this.#zoomToPixels(this.#pixelsBetween(start, end)),
			release: () => this.#select({ from: 0, to: 0 }),
		});
		new ResizeObserver(() => {
			if (this.#box.clientWidth !== this.#plot?.width) requestAnimationFrame(() => this.show());
		}).observe(this.#box);
		matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.show());
	}

	show(spec = this.#spec) {
		this.#spec = spec;
		const size = { width: this.#box.clientWidth, height: heightOf(spec) };
		if (size.width === 0) return;
		if (!this.#plot || layoutOf(spec) !== this.#layout) {
			this.#plot?.destroy();
			this.#layout = layoutOf(spec);
			const hooks = { draw: [() => this.#annotate()] };
			this.#plot = new uPlot({ ...optionsOf(() => this.#spec), ...size, hooks }, dataOf(spec), this.#box);
			this.#plot.over.append(this.#cursor);
		}
		this.#plot.setData(dataOf(spec), false);
		this.#plot.setSize(size);
		this.#rescale();
		this.#box.ariaLabel = spec.summary;
		this.#caption.replaceChildren(...(spec.caption ?? keysOf(spec.curves)));
	}

	forgetView() {
		this.#zoom = undefined;
		this.#picked = undefined;
	}

	get #shown() {
		const { x, opening } = this.#spec;
		const { from, to } = this.#zoom ?? opening ?? x;
		return spanAbout(x, (from + to) / 2, to - from);
	}

	#rescale() {
		const { from, to } = this.#shown;
		const { x } = this.#spec;
		this.#plot?.setScale('x', { min: from, max: to });
		this.#zoomOut.ariaDisabled = String(to - from > 0.999 * (x.to - x.from));
	}

	/** @param {Span} span */
	#zoomTo(span) {
		const { x, opening } = this.#spec;
		// A chart that shows all goes on doing so as its axis grows.
		const showsAll = !opening && span.to - span.from >= x.to - x.from;
		this.#zoom = showsAll ? undefined : span;
		this.#rescale();
	}

	/** @param {number} factor */
	#zoomBy(factor) {
		const { from, to } = this.#shown;
		const value = this.#value();
		const centre = value?.point[0] ?? (from + to) / 2;
		if (value && this.#picked) this.#picked.x = centre;
		const half = (factor * (to - from)) / 2;
		this.#zoomTo({ from: centre - half, to: centre + half });
	}

	/** @param {Span} pixels */
	#zoomToPixels({ from, to }) {
		const plot = this.#plot;
		if (plot && to > from) this.#zoomTo({ from: plot.posToVal(from, 'x'), to: plot.posToVal(to, 'x') });
	}

	/** @type {(event: PointerEvent) => Point} */
	#placeOf = ({ clientX, clientY }) => {
		const { left, top, width, height } = (this.#plot?.over ?? this.#box).getBoundingClientRect();
		return [Math.min(Math.max(clientX - left, 0), width), Math.min(Math.max(clientY - top, 0), height)];
	};

	/** @type {(a: PointerEvent, b: PointerEvent) => Span} */
	#pixelsBetween = (a, b) => {
		const ends = [a, b].map((event) => this.#placeOf(event)[0]);
		return { from: Math.min(...ends), to: Math.max(...ends) };
	};

	/** @param {Span} pixels */
	#select({ from, to }) {
		this.#plot?.setSelect({ left: from, width: to - from, top: 0, height: this.#plot.over.clientHeight }, false);
	}

	/** @param {PointerEvent} [event] */
	#pick(event) {
		this.#picked = undefined;
		if (event && this.#plot) {
			const [left, top] = this.#placeOf(event);
			const pixels = event.pointerType === 'mouse' ? mouseReach : fingerReach;
			this.#picked = { x: this.#plot.posToVal(left, 'x'), y: this.#plot.posToVal(top, 'y'), pixels };
		}
		this.#showValue();
	}

	#value() {
		if (!this.#picked || !this.#plot) return undefined;
		const { from, to } = this.#shown;
		const { x, y, pixels } = this.#picked;
		const miss = (pixels * (to - from)) / this.#plot.over.clientWidth;
		const reach = { from: Math.max(x - miss, from), to: Math.min(x + miss, to) };
		const value = this.#spec.read({ x, y, reach });
		return value.point[0] >= from && value.point[0] <= to ? value : undefined;
	}

	#showValue() {
		const value = this.#value();
		this.#readout.replaceChildren(value ? html('strong', {}, value.text) : this.#spec.y.title);
		this.#cursor.replaceChildren();
		if (!value || !this.#plot) return;
		const height = this.#plot.over.clientHeight;
		const cx = this.#plot.valToPos(value.point[0], 'x');
		const cy = Math.min(Math.max(this.#plot.valToPos(value.point[1], 'y'), 0), height);
		this.#cursor.append(svg('path', { d: `M${cx} 0V${height}` }), svg('circle', { cx, cy, r: 3.5 }));
	}

	#annotate() {
		const { markers = [], paint } = this.#spec;
		if (!this.#plot) return;
		this.#markers.replaceChildren(...drawMarkers(markers, this.#plot));
		this.#plot.under.replaceChildren(...(paint ? [paint(this.#plot)] : []), this.#markers);
		this.#showValue();
	}
}

/** @type {WeakMap<HTMLElement, Chart>} */
const charts = new WeakMap();

/**
 * @param {HTMLElement} figure
 * @param {Spec} spec
 */
export function drawChart(figure, spec) {
	const chart = charts.get(figure) ?? new Chart(spec);
	charts.set(figure, chart);
	if (!figure.contains(chart.parts[0])) figure.replaceChildren(...chart.parts);
	chart.show(spec);
}

/** @type {(figure: HTMLElement, why: string) => void} */
export const drawNothing = (figure, why) => refill(figure, [empty(why)]);

/**
 * Drops a chart's zoom and its picked value, when it is about to show something else.
 * @type {(figure: HTMLElement) => void}
 */
export const forgetView = (figure) => charts.get(figure)?.forgetView();
