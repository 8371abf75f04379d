// Shows an event as a row.

/** @import {Change} from './types.js' */
import { html, icon } from './dom.js';
import { tones } from './reading.js';
import { capital, sentence, spaced } from './words.js';

/**
 * Titles by what changed and to what, where that word alone would mislead.
 * @type {Record<string, string>}
 */
const titles = {
	'reset failed': 'Replaced after a failure',
	'reset replaced_early': 'Replaced before it failed',
	'reset remounted': 'Sensor remounted',
	'reset undone': 'Reset undone',
	'fault none': 'No part is named',
	'tone present': 'Foreign tone',
	'tone none': 'Foreign tone gone',
	'learning stuck': 'Learning is stuck',
	'learning progressing': 'Learning goes on',
	'speed disputed': 'Speed sources disagree',
	'speed agreed': 'Speed sources agree',
};

/** @type {(change: Change) => string} */
export const eventTitle = ({ changed, channel, to }) => {
	const now = spaced(to || 'none');
	/** @type {Record<string, string>} */
	const byKind = {
		channel: `Channel ${channel}: ${now}`, fault: `Likely part: ${now}`, likely_source: `Likely source: ${to}`,
	};
	return titles[`${changed} ${to}`] ?? byKind[changed] ?? capital(now);
};

/** @type {(change: Change) => string} */
export const signature = ({ who, why }) => `Recorded by ${who}${why ? `: “${why}”` : ''}`;

/** @type {(change: Change, when: string, note: string) => HTMLElement} */
export const eventRow = (change, when, note) => {
	const tone = ['stage', 'condition', 'channel'].includes(change.changed) && tones[change.to];
	return html('li', {},
		html('span', {}, when, html('small', {}, note)),
		html('strong', {}, tone ? icon(tone) : html('span', { class: 'icon' }), eventTitle(change)),
		html('span', {}, sentence(change.reason), change.who && html('small', {}, signature(change))));
};
