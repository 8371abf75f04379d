// Lists a bearing's events and downloads.

/** @import {Capture, Change, Detail} from './web/types.js' */
import { empty, fill, html } from './web/dom.js';
import { eventRow } from './web/reading.js';
import { age, capital, moment, rounded } from './web/words.js';

/** @type {(change: Change) => HTMLElement} */
const datedRow = (change) => {
	const life = change.life > 1 ? ` of life ${change.life}` : '';
	return eventRow(change, moment(change.time), `at ${age(change.running_hours)}${life}`);
};

/** @param {Detail} detail */
export function showEvents({ events }) {
	const rows = events?.map(datedRow);
	fill('events', rows ? html('ul', { class: 'rows' }, ...rows) : empty('Nothing has happened yet.'));
}

/** @type {(capture: Capture) => string} */
const occasion = ({ reason, stage }) => (reason === 'stage' ? `On becoming ${stage}` : capital(reason));

/**
 * @param {Detail} detail
 * @param {string} folder The bearing's, relative to the page.
 */
export function showDownloads({ captures }, folder) {
	/** @type {(path: string, text: string) => HTMLElement} */
	const link = (path, text) => html('a', { href: `${folder}/${path}`, download: '' }, text);
	fill('downloads',
		html('p', { class: 'buttons' }, link('history.csv', 'Readings, CSV'), link('events.csv', 'Events, CSV')),
		captures
			? html('ul', { class: 'rows' }, ...captures.map((capture) => html('li', {},
				html('span', {}, moment(capture.time)),
				link(`waveforms/${encodeURIComponent(capture.file)}`, `${occasion(capture)}, WAV`),
				html('span', {}, `${capital(capture.stage)}, life ${capture.life}, ${rounded(capture.bytes / 1e6, 2)} MB`))))
			: html('p', { class: 'hint' }, 'No waveform has been kept yet.'));
}
