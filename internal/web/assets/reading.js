// Shows the figures of a reading.

/** @import {Reading} from './types.js' */
/** @import {Tone} from './dom.js' */
import { html } from './dom.js';
import { capital, rounded, spaced } from './words.js';

/** @type {Record<string, Tone>} */
export const tones = {
	learning: 'learning', healthy: 'healthy', degrading: 'warning', critical: 'critical', sensor_fault: 'fault',
};

/** @type {(reading: {stage: string}) => boolean} */
export const inAlarm = ({ stage }) => stage === 'degrading' || stage === 'critical';

/** @type {(name: string, value: string, ...notes: (string | undefined)[]) => HTMLElement} */
export const figure = (name, value, ...notes) =>
	html('div', {}, html('dt', {}, name), html('dd', {}, value, ...notes.map((n) => n && html('small', {}, n))));

/**
 * What an estimate rests on. An older release's readings do not say.
 * @type {Record<string, string>}
 */
const bases = {
	expected_life: 'by its age and expected life',
	failed_lives: 'by its age and others’ lives',
	damage: 'by the growth of its damage',
};

/** @type {(r: Reading) => HTMLElement} */
const remainingLife = (r) => {
	const name = 'Running hours left';
	if (r.rul_hours === null) return figure(name, '–', inAlarm(r) ? 'not known now' : 'not estimated before an alarm');
	const band = `80% band: ${rounded(r.rul_hours_low, 2)} to ${rounded(r.rul_hours_high, 2)}`;
	return figure(name, `about ${rounded(r.rul_hours, 2)}`, band, bases[r.rul_basis ?? '']);
};

/**
 * A part can be named with no alarm: a gear, or one whose impacts have faded.
 * @type {(r: Reading) => HTMLElement}
 */
const part = (r) => {
	if (!r.fault) return figure('Likely part', '–', 'none is named');
	const name = capital(spaced(r.fault));
	if (inAlarm(r)) return figure('Likely part', name, 'by its defect frequency');
	return figure('Part to watch', name, r.fault === 'gear' ? 'no damage of the bearing' : 'too faint for an alarm');
};

/**
 * The stage does not go by the HI, so the note says so wherever the two seem to disagree.
 * @type {(r: Reading) => string}
 */
const hiNote = (r) => {
	if (r.hi === null) return r.stage === 'learning' ? 'needs the baseline' : 'not measured';
	if (r.hi_threshold === null) return '0 is as new';
	const over = r.hi > r.hi_threshold;
	if (over && !inAlarm(r)) return 'over its threshold: a change, with no sign of damage';
	if (!over && inAlarm(r)) return 'under its threshold: the alarm has other evidence';
	return '0 is as new';
};

/** @type {(r: Reading, when?: string) => HTMLElement[]} when dates a level that is not the present one. */
export const figures = (r, when) => [
	remainingLife(r),
	part(r),
	figure('Vibration, RMS', r.rms_g === null ? '–' : `${rounded(r.rms_g)} g`,
		r.level_ratio === null ? '' : `${r.level_ratio.toFixed(1)} times the usual`, when),
	figure('Health indicator', r.hi?.toFixed(3) ?? '–', hiNote(r)),
	...(r.iso_zone ? [figure('ISO 20816-3', `Zone ${r.iso_zone}`)] : []),
];
