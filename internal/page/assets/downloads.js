// Lists a bearing's downloads.

/** @import {Capture, Detail} from './web/types.js' */
import { folderOf } from './choice.js';
import { fill, html, tell } from './web/dom.js';
import { capital, moment, rounded } from './web/words.js';

/** @type {Record<number, string>} */
const refusals = {
	0: 'the gateway does not answer',
	404: 'it has made room for newer ones',
	503: 'the gateway is busy with other downloads, so try again in a moment',
};

/**
 * Asks first, because a browser says next to nothing of a download that is refused.
 * @type {(href: string) => Promise<void>}
 */
const download = async (href) => {
	const code = await fetch(href, { method: 'HEAD' }).then(({ status }) => status, () => 0);
	tell('refusal', code === 200 ? '' : `That cannot be downloaded: ${refusals[code] ?? `error ${code}`}.`);
	if (code === 200) html('a', { href, download: '' }).click();
};

/** @type {(href: string, text: string) => HTMLElement} */
const link = (href, text) => {
	const anchor = html('a', { href, download: '', 'data-key': href }, text);
	anchor.onclick = (event) => {
		event.preventDefault();
		download(href);
	};
	return anchor;
};

/** @type {(capture: Capture) => string} */
const occasion = ({ reason, stage }) => (reason === 'stage' ? `On becoming ${stage}` : capital(reason));

/**
 * @param {Detail} detail
 * @param {string} bearing
 */
export function showDownloads({ captures }, bearing) {
	const folder = folderOf(bearing);
	/** @type {(capture: Capture) => HTMLElement} */
	const row = (capture) => html('li', {},
		html('span', {}, moment(capture.time)),
		link(`${folder}/waveforms/${encodeURIComponent(capture.file)}`, `${occasion(capture)}, WAV`),
		html('span', {}, `${capital(capture.stage)}, life ${capture.life}, ${rounded(capture.bytes / 1e6, 2)} MB`));
	fill('downloads',
		html('p', { class: 'buttons' },
			link(`${folder}/history.csv`, 'Readings, CSV'), link(`${folder}/events.csv`, 'Events, CSV')),
		captures
			? html('ul', { class: 'rows' }, ...captures.map(row))
			: html('p', { class: 'hint' }, 'No waveform has been kept yet.'));
}
