// Keeps the page in step with the daemon.

/** @import {Bearing, Detail, Status} from './web/types.js' */
import { charts } from './charts.js';
import { showEquipment } from './equipment.js';
import { showDownloads, showEvents } from './records.js';
import { showBearings, showVerdict } from './verdict.js';
import { byId, fill, html, tell } from './web/dom.js';
import { duration, moment } from './web/words.js';

const pollMS = 2000;
const timeoutMS = 5000;
// As in the health check: what a reading may be late by, beyond a whole snapshot.
const leewayS = 5;

const range = /** @type {HTMLSelectElement} */ (byId('range'));
const channel = /** @type {HTMLSelectElement} */ (byId('channel'));

/** @type {Status | undefined} */
let status;
let answered = 0;
let failure = '';
/** @type {{name: string, version: string, detail: Detail} | undefined} */
let loaded;
let loading = false;

/** @type {(path: string) => Promise<any>} */
const get = async (path) => {
	const response = await fetch(path, { signal: AbortSignal.timeout(timeoutMS) });
	if (!response.ok) throw new Error(await response.text());
	return response.json();
};

/** @type {(error: unknown) => string} */
const explain = (error) => (error instanceof Error && error.name === 'Error' ? error.message.trim() : 'the gateway does not answer');

/** @type {(status: Status) => Bearing} */
const chosen = ({ bearings }) => bearings.find(({ name }) => name === new URLSearchParams(location.hash.slice(1)).get('bearing')) ?? bearings[0];

/** @type {(bearing: Bearing) => string} */
const folderOf = (bearing) => `bearings/${encodeURIComponent(bearing.name)}`;

/**
 * Says why the readings cannot be taken for the present, in short and in full.
 * @type {(status: Status) => [doubt: string, banner: string]}
 */
const doubtOf = ({ silence_s: silence, snapshot_s: period, ended }) => {
	// A phone that has slept has had no failure yet.
	if (failure || Math.abs(Date.now() - answered) > pollMS + timeoutMS) {
		return ['No connection', `No connection: ${failure || 'the gateway does not answer'}. This is how things stood on ${moment(answered)}, and bearings may not be watched now.`];
	}
	if (ended) return ['Not being watched', 'The source has ended. Nothing is being watched, and these are the last readings.'];
	if (silence === null) return ['Waiting for a reading', `edged has started, and has no reading yet. One is due every ${duration(period)}.`];
	if (silence > 2 * period + leewayS) {
		return ['No fresh reading', `There has been no reading for ${duration(silence)}, and one is due every ${duration(period)}. See journalctl -u edged.`];
	}
	return ['', ''];
};

function showStatus() {
	if (!status) {
		tell('banner', failure && `No connection: ${failure}.`);
		return;
	}
	const bearing = chosen(status);
	const [doubt, banner] = doubtOf(status);
	const source = bearing.latest?.source ?? '';
	const detail = loaded?.name === bearing.name ? loaded.detail : undefined;
	byId('layout').hidden = false;
	document.body.classList.toggle('outdated', doubt !== '');
	document.body.classList.toggle('ended', status.ended && !failure);
	document.body.classList.toggle('loading', !detail);
	tell('banner', banner);
	tell('gateway', status.gateway);
	tell('evidence', ['simulated', 'emulated'].includes(source) ? `${source} signal` : '');
	tell('freshness', doubt ? 'Not live' : `Live · read ${duration(status.silence_s ?? 0)} ago`);
	showBearings(status, bearing, doubt);
	showVerdict(status, bearing, doubt, detail?.stage_event);
	showEquipment(status, bearing, doubt);
}

function showDetail() {
	const bearing = status && chosen(status);
	if (!bearing || loaded?.name !== bearing.name) return;
	const { detail } = loaded;
	fill('channel', ...detail.channels.map((number) => html('option', { value: number }, `channel ${number}`)));
	channel.value = String(detail.channel);
	for (const show of charts) show(detail, bearing.latest);
	showEvents(detail);
	showDownloads(detail, folderOf(bearing));
}

/** @type {(status: Status) => {name: string, path: string, version: string}} */
const wanted = (status) => {
	const bearing = chosen(status);
	const picked = loaded?.name === bearing.name && channel.selectedIndex > 0;
	const path = `${folderOf(bearing)}/detail.json?${new URLSearchParams({ hours: range.value, channel: picked ? channel.value : '' })}`;
	// A waveform comes with no reading of its own, so the detail also ages.
	const period = Math.floor(Date.now() / 15_000);
	return { name: bearing.name, path, version: [path, bearing.latest?.stream, bearing.latest?.seq, bearing.last_action?.time, period].join() };
};

async function loadDetail() {
	if (!status || loading || failure) return;
	const { name, path, version } = wanted(status);
	if (version === loaded?.version) return;
	loading = true;
	const answer = await get(path).catch(explain);
	loading = false;
	if (wanted(status).path !== path) {
		loadDetail();
	} else if (typeof answer === 'string') {
		tell('trouble', `The charts and lists below are not up to date: ${answer}.`);
	} else {
		loaded = { name, version, detail: answer };
		tell('trouble', '');
		showStatus();
		showDetail();
	}
}

async function poll() {
	try {
		status = await get('status.json');
		[answered, failure] = [Date.now(), ''];
	} catch (error) {
		failure = explain(error);
	}
	setTimeout(poll, pollMS);
	update();
}

function update() {
	showStatus();
	if (!document.hidden) loadDetail();
}

range.onchange = channel.onchange = window.onhashchange = document.onvisibilitychange = update;
let width = 0;
new ResizeObserver(([{ contentRect }]) => {
	if (contentRect.width !== width) requestAnimationFrame(showDetail);
	width = contentRect.width;
}).observe(byId('trend'));
poll();
