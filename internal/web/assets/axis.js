// Maps values to pixels, and picks round ones for an axis.

/** @typedef {{title: string, from: number, to: number, log?: boolean}} Axis */
/** @typedef {[x: number, y: number]} Point */

/** @type {(axis: Axis, most: number) => number[]} */
export const ticks = ({ from, to, log }, most) => {
	if (log) {
		const decades = ticks({ title: '', from: Math.log10(from), to: Math.log10(to) }, most);
		return decades.filter(Number.isInteger).map((decade) => 10 ** decade);
	}
	const least = (to - from) / most;
	const power = 10 ** Math.floor(Math.log10(least));
	const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
	const first = Math.ceil(from / step);
	return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step || 0);
};

/** @type {(axis: Axis, start: number, end: number) => (value: number) => number} */
export const scale = ({ from, to, log }, start, end) => {
	const warp = log ? Math.log : Number;
	return (value) => {
		const inside = Math.min(Math.max(value, from), to);
		return start + ((end - start) * (warp(inside) - warp(from))) / (warp(to) - warp(from));
	};
};

/** @type {(points: Point[], axis: Axis) => Point[]} */
export const within = (points, { from, to }) => points.filter(([x]) => x >= from && x <= to);

/** @type {(points: Point[]) => number} */
export const highest = (points) => points.reduce((most, [, y]) => Math.max(most, y), -Infinity);

/** @type {(points: Point[]) => number} */
export const lowest = (points) => points.reduce((least, [, y]) => Math.min(least, y), Infinity);

/** @type {(points: Point[], x: number) => Point} */
export const nearest = (points, x) =>
	points.reduce((best, point) => (Math.abs(point[0] - x) < Math.abs(best[0] - x) ? point : best));

/** @type {(title: string, points: Point[]) => Axis} */
export const fromZero = (title, points) => ({ title, from: 0, to: 1.05 * Math.max(highest(points), 1e-6) });
