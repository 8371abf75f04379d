// Lays the labels of a chart's markers out in one row above it, where they cover no curve.

/** @typedef {{at: number, label: string}} Label */

// Pixels, in the widest common font, so that no text needs measuring.
export const letterWidth = 6.9;
const capitalWidth = 9;
const gap = 8;

/** @type {(label: Label) => number} */
const widthOf = ({ label }) =>
	[...label].reduce((sum, c) => sum + (/[A-Z×\d]/.test(c) ? capitalWidth : letterWidth), gap);

/**
 * Centres each label as near to its place as its neighbours allow. If room runs out, the first ones get it.
 * @template {Label} T
 * @param {T[]} labels
 * @param {number} left
 * @param {number} right
 * @returns {(T & {centre: number})[]}
 */
export function spread(labels, left, right) {
	let room = right - left;
	const fitting = labels.filter((label) => (room -= widthOf(label)) >= 0).sort((a, b) => a.at - b.at);
	/** @type {(members: T[]) => {members: T[], from: number, to: number}} */
	const place = (members) => {
		const width = members.reduce((sum, label) => sum + widthOf(label), 0);
		const middle = members.reduce((sum, { at }) => sum + at, 0) / members.length;
		const from = Math.min(Math.max(middle - width / 2, left), right - width);
		return { members, from, to: from + width };
	};
	// Labels that would overlap move as one group.
	const groups = [];
	for (const label of fitting) {
		let group = place([label]);
		while (groups.length > 0 && groups[groups.length - 1].to > group.from) {
			group = place([...groups.splice(-1)[0].members, ...group.members]);
		}
		groups.push(group);
	}
	return groups.flatMap(({ members, from }) => members.map((label) => {
		from += widthOf(label);
		return { ...label, centre: from - widthOf(label) / 2 };
	}));
}
