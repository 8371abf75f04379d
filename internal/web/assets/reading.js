// Shows the figures of a reading, and events.

/** @import {Change, Reading} from './types.js' */
/** @import {Tone} from './dom.js' */
import { html, icon } from './dom.js';
import { capital, rounded, sentence, spaced } from './words.js';

/** @type {Record<string, Tone>} */
export const tones = {
	learning: 'learning', healthy: 'healthy', degrading: 'warning', critical: 'critical', sensor_fault: 'fault',
};

/** @type {(name: string, value: string, note?: string) => HTMLElement} */
export const figure = (name, value, note) =>
	html('div', {}, html('dt', {}, name), html('dd', {}, value, note && html('small', {}, note)));

/** @type {(r: Reading) => HTMLElement} */
const hoursLeft = (r) => {
	const name = 'Running hours left';
	const why = r.onset_hours === null ? 'no wear has been seen' : 'not known now';
	if (r.rul_hours === null) return figure(name, '–', why);
	const band = `80% band: ${rounded(r.rul_hours_low, 2)} to ${rounded(r.rul_hours_high, 2)}`;
	return figure(name, `about ${rounded(r.rul_hours, 2)}`, band);
};

/** @type {(r: Reading) => HTMLElement[]} */
export const figures = (r) => [
	figure('Likely part', r.fault ? capital(spaced(r.fault)) : '–',
		r.fault ? 'by its defect frequency' : 'none is named'),
	hoursLeft(r),
	figure('Health indicator', r.hi?.toFixed(3) ?? '–', r.hi === null ? 'not measured now' : '0 is as new'),
	figure('Vibration, RMS', r.rms_g === null ? '–' : `${rounded(r.rms_g)} g`,
		r.level_ratio === null ? '' : `${r.level_ratio.toFixed(1)} times the usual`),
	...(r.iso_zone ? [figure('ISO 20816-3', `Zone ${r.iso_zone}`)] : []),
];

/** @type {(change: Change) => string} */
const title = ({ changed, channel, to }) => {
	const now = spaced(to || 'none');
	/** @type {Record<string, string>} */
	const titles = {
		channel: `Channel ${channel}: ${now}`, fault: `Likely part: ${now}`,
		likely_source: `Likely source: ${to}`, reset: `Reset: ${now}`,
	};
	return titles[changed] ?? capital(now);
};

/** @type {(change: Change, when: string, note: string) => HTMLElement} */
export const eventRow = (change, when, note) => {
	const tone = ['stage', 'condition', 'channel'].includes(change.changed) && tones[change.to];
	const by = change.who && html('small', {}, `By ${change.who}${change.why ? `: “${change.why}”` : ''}`);
	return html('li', {},
		html('span', {}, when, html('small', {}, note)),
		html('strong', {}, tone ? icon(tone) : html('span', { class: 'icon' }), title(change)),
		html('span', {}, sentence(change.reason), by));
};
