// Lists the health of the sensors, the converter, the broker, the disk and the model.

/** @import {Bearing, Channel, Reading, Status} from './web/types.js' */
/** @import {Tone} from './web/dom.js' */
import { fill, html, icon, tell } from './web/dom.js';
import { capital, counted, rounded } from './web/words.js';

/** @typedef {[tone: Tone, title: string, note: string]} Check */

const measures = [['rms_g', '', ' g RMS'], ['peak_g', '', ' g peak'], ['velocity_mm_s', '', ' mm/s RMS'], ['crest', 'crest ', ''], ['kurtosis', 'kurtosis ', '']];

/** @type {(channel: Channel, reading: Reading | null) => Check} */
const sensor = ({ number, fault, bias_v: bias }, reading) => {
	if (fault) return ['fault', `Channel ${number}: fault`, capital(fault)];
	const values = measures.flatMap(([name, before, after]) => {
		const value = reading?.[`ch${number}_${name}`];
		return value ? [`${before}${rounded(value)}${after}`.replaceAll(' ', '\u00a0')] : [];
	});
	if (values.length === 0) return ['unknown', `Channel ${number}: not judged`, capital(reading?.cause ?? '')];
	return ['healthy', `Channel ${number}: working`, [...values, ...(bias === null ? [] : [`bias ${bias.toFixed(1)} V`])].join(' · ')];
};

/** @type {(status: Status, r: Reading | null) => Check} */
const sampling = (status, r) => {
	if (status.outage) return ['fault', 'Sampling: no samples', capital(status.outage)];
	if (!r) return ['unknown', 'Sampling: no reading yet', capital(status.source)];
	const flawed = r.coverage < 0.98 || r.crc_errors > 0 || r.adc_resets > 0;
	const rate = r.sample_rate_hz ? `${r.sample_rate_hz.toFixed(1)} a second, ` : '';
	return [flawed ? 'warning' : 'healthy', `Sampling: ${Math.floor(100 * r.coverage)}% covered`,
		`${capital(status.source)}: ${rate}${counted(r.missed_samples, 'sample')} missed, ${counted(r.crc_errors, 'CRC error')}, ${counted(r.adc_resets, 'reset')}`];
};

/** @type {(status: Status) => Check} */
const broker = ({ broker: address, connected, backlog, ended, delivery_troubles: troubles }) => {
	if (!address) return ['unknown', 'MQTT: no broker is set', 'Readings are stored, and not published'];
	if (ended) return ['unknown', 'MQTT: closed', address];
	if (troubles.length > 0) {
		const waiting = `${counted(backlog, 'message')} waiting`;
		return ['warning', 'MQTT: delivery impaired', [...troubles.map(capital), waiting].join('. ')];
	}
	return [connected ? 'healthy' : 'warning', `MQTT: ${connected ? 'connected' : 'unreachable'}`, `${address}, ${counted(backlog, 'message')} waiting`];
};

/** @type {(status: Status, r: Reading | null) => Check[]} */
const links = (status, r) => [
	sampling(status, r),
	broker(status),
	status.store_trouble ? ['warning', 'Disk: not being written', capital(status.store_trouble)] : ['healthy', 'Disk: being written', ''],
	status.model
		? ['healthy', 'Model: loaded', `${status.model}, ${r?.model_adapted ? '' : 'not '}adapted to this machine`]
		: ['warning', 'Model: none', 'There are no hours left without one: see the journal'],
	...(r?.clock_synced === false ? [/** @type {Check} */ (['warning', 'Clock: not synchronised', 'Dates and times may be wrong'])] : []),
	['healthy', 'Daemon: running', `edged ${status.version}; ${status.budget_overruns} of ${counted(status.readings, 'reading')} took over ${status.budget_ms} ms`],
];

/**
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt Why the readings are out of date, or ''.
 */
export function showEquipment(status, { channels, latest }, doubt) {
	/** @type {(check: Check) => HTMLElement} */
	const item = ([tone, title, note]) => html('li', {},
		icon(doubt && tone === 'healthy' ? 'unknown' : tone),
		html('span', {}, html('strong', {}, title), html('small', {}, note)));
	tell('last-known', doubt && 'This is how they were last known, and may not be so now.');
	fill('sensors', ...(channels?.map((channel) => item(sensor(channel, latest))) ?? [item(['unknown', 'Sensors: not heard', capital(latest?.cause ?? '')])]));
	fill('links', ...links(status, latest).map(item));
}
