// Keeps the page in step with the daemon.

/** @import {Bearing, Detail, Status} from './web/types.js' */
import { forgetViews, showCharts } from './charts.js';
import { chosen, folderOf } from './choice.js';
import { showControls } from './controls.js';
import { showDownloads } from './downloads.js';
import { showEquipment } from './equipment.js';
import { showEvents } from './story.js';
import { showBearings, showEndedLife, showVerdict } from './verdict.js';
import { byId, tell } from './web/dom.js';
import { duration, moment } from './web/words.js';

const pollMS = 2000;
const timeoutMS = 5000;
// A waveform comes with no reading of its own, so the detail also ages.
const detailAgeMS = 15_000;
// As in the health check: what a reading may be late by, beyond a whole snapshot.
const leewayS = 5;

/**
 * @typedef {object} Request
 * @property {string} url
 * @property {string} life The bearing and its life, which the verdict is about.
 * @property {string} span Those and the time, which a zoom is about.
 * @property {string} view Those and the channel, which the charts are about.
 * @property {string} version
 */

/** @type {Status | undefined} */
let status;
let answered = 0;
let failure = '';
/** @type {Request & {name: string, detail: Detail} | undefined} */
let loaded;
/** @type {{view: string, reason: string} | undefined} */
let refused;
let loading = false;

/** @type {(path: string) => Promise<any>} */
const get = async (path) => {
	const response = await fetch(path, { signal: AbortSignal.timeout(timeoutMS) });
	if (!response.ok) throw new Error(await response.text());
	return response.json();
};

/** @type {(error: unknown) => string} */
const explain = (error) =>
	(error instanceof Error && error.name === 'Error' ? error.message.trim() : 'the gateway does not answer');

/** @type {(status: Status) => Bearing | undefined} */
const chosenBearing = ({ bearings }) => bearings.find(({ name }) => [name, ''].includes(chosen().bearing));

/** @type {(bearing: Bearing) => Request} */
const requestFor = (bearing) => {
	const { name, latest, last_action: action } = bearing;
	const { life, hours, channel } = chosen();
	// The daemon is left to say which life is the present one: a reset may have come since the status.
	const url = `${folderOf(name)}/detail.json?${new URLSearchParams({ life, hours, channel })}`;
	const ofLife = JSON.stringify([name, life || String(bearing.life)]);
	const ofSpan = [ofLife, hours].join();
	const view = [ofSpan, channel].join();
	const version = [view, latest?.stream, latest?.seq, action?.time, Math.floor(Date.now() / detailAgeMS)].join();
	return { url, life: ofLife, span: ofSpan, view, version };
};

/**
 * Says why the readings cannot be taken for the present, in short and in full.
 * @type {(status: Status) => [doubt: string, banner: string]}
 */
const doubtOf = ({ silence_s: silence, snapshot_s: period, ended }) => {
	// A phone that has slept has had no failure yet.
	if (failure || Math.abs(Date.now() - answered) > pollMS + timeoutMS) {
		const stood = `This is how things stood on ${moment(answered)}, and bearings may not be watched now.`;
		return ['No connection', `No connection: ${failure || 'the gateway does not answer'}. ${stood}`];
	}
	if (ended) {
		const banner = 'The source has ended. Nothing is being watched, and these are the last readings.';
		return ['Not being watched', banner];
	}
	const due = `One is due every ${duration(period)}.`;
	if (silence === null) return ['Waiting for a reading', `edged has started, and has no reading yet. ${due}`];
	if (silence > 2 * period + leewayS) {
		const banner = `There has been no reading for ${duration(silence)}. ${due} See journalctl -u edged.`;
		return ['No fresh reading', banner];
	}
	return ['', ''];
};

/** @type {(view: string) => string} */
const troubleWith = (view) => {
	const reason = refused?.view === view ? refused.reason : '';
	if (loaded?.view === view) return reason && `The charts and lists below are not up to date: ${reason}.`;
	return (reason || failure) && `The charts and lists for this choice cannot be shown: ${reason || failure}.`;
};

/** @type {(status: Status, bearing: Bearing, doubt: string) => void} */
const showBearing = (status, bearing, doubt) => {
	const { life, view } = requestFor(bearing);
	const detail = loaded?.life === life ? loaded.detail : undefined;
	// What was loaded for another choice must not stand under this one's name.
	document.body.classList.toggle('loading', loaded?.view !== view);
	tell('trouble', troubleWith(view));
	showControls(bearing, loaded?.name === bearing.name ? loaded.detail.lives : []);
	const end = detail?.lives.find(({ number }) => number === detail.life)?.end;
	if (detail && end) showEndedLife(status, bearing, doubt, detail, end);
	else showVerdict(status, bearing, doubt, detail?.life === bearing.life ? detail : undefined);
	showEquipment(status, bearing, doubt);
};

function showStatus() {
	if (!status) {
		tell('banner', failure && `No connection: ${failure}.`);
		return;
	}
	const bearing = chosenBearing(status);
	const [doubt, banner] = doubtOf(status);
	const source = status.bearings[0].latest?.source ?? '';
	byId('layout').hidden = false;
	byId('bearing').hidden = !bearing;
	document.body.classList.toggle('outdated', doubt !== '');
	document.body.classList.toggle('ended', status.ended && !failure);
	tell('banner', banner);
	tell('gateway', status.gateway);
	tell('evidence', ['simulated', 'emulated'].includes(source) ? `${source} signal` : '');
	tell('freshness', doubt ? 'Not live' : `Live · read ${duration(status.silence_s ?? 0)} ago`);
	tell('unknown', bearing ? '' : `This gateway has no bearing “${chosen().bearing}”. Pick one from the list.`);
	showBearings(status, bearing, doubt);
	if (bearing) showBearing(status, bearing, doubt);
	else document.title = `No such bearing · ${status.gateway}`;
}

async function loadDetail() {
	const bearing = status && chosenBearing(status);
	if (!bearing || loading || failure) return;
	const request = requestFor(bearing);
	if (request.version === loaded?.version) return;
	loading = true;
	/** @type {Detail | string} */
	const answer = await get(request.url).catch(explain);
	loading = false;
	refused = typeof answer === 'string' ? { view: request.view, reason: answer } : undefined;
	if (typeof answer !== 'string') {
		if (request.span !== loaded?.span) forgetViews();
		loaded = { ...request, name: bearing.name, detail: answer };
		showCharts(answer, bearing);
		showEvents(answer);
		showDownloads(answer, bearing.name);
	}
	showStatus();
	// The user may have chosen something else meanwhile.
	const now = status && chosenBearing(status);
	if (now && requestFor(now).view !== request.view) loadDetail();
}

async function poll() {
	try {
		status = await get('status.json');
		answered = Date.now();
		failure = '';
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

window.onhashchange = update;
document.onvisibilitychange = update;
poll();
