// Lists the health of the sensors, the converter, the broker, the relays, the disk and the model.

/** @import {Bearing, Channel, Reading, Status} from './web/types.js' */
/** @import {Tone} from './web/dom.js' */
import { fill, html, icon, tell } from './web/dom.js';
import { capital, counted, rounded } from './web/words.js';

/** @typedef {[tone: Tone, title: string, note: string]} Check */

const measures = [
	['rms_g', '', ' g RMS'], ['peak_g', '', ' g peak'], ['velocity_mm_s', '', ' mm/s RMS'],
	['crest', 'crest ', ''], ['kurtosis', 'kurtosis ', ''],
];

/** @type {(channel: Channel, reading: Reading | null) => Check} */
const sensor = ({ number, fault, bias_v: bias }, reading) => {
	if (fault) return ['fault', `Channel ${number}: fault`, capital(fault)];
	const values = measures.flatMap(([name, before, after]) => {
		const value = reading?.[`ch${number}_${name}`];
		return value ? [`${before}${rounded(value)}${after}`.replaceAll(' ', '\u00a0')] : [];
	});
	if (values.length === 0) return ['unknown', `Channel ${number}: not judged`, capital(reading?.cause ?? '')];
	if (bias !== null) values.push(`bias ${bias.toFixed(1)} V`);
	return ['healthy', `Channel ${number}: working`, values.join(' · ')];
};

/** @type {(status: Status, r: Reading | null) => Check} */
const sampling = (status, r) => {
	if (status.outage) return ['fault', 'Sampling: no samples', capital(status.outage)];
	if (!r) return ['unknown', 'Sampling: no reading yet', capital(status.source)];
	const flawed = r.coverage < 0.98 || r.crc_errors > 0 || r.adc_resets > 0;
	const rate = r.sample_rate_hz ? `${r.sample_rate_hz.toFixed(1)} a second, ` : '';
	const missed = `${counted(r.missed_samples, 'sample')} missed`;
	const errors = `${counted(r.crc_errors, 'CRC error')}, ${counted(r.adc_resets, 'reset')}`;
	return [flawed ? 'warning' : 'healthy', `Sampling: ${Math.floor(100 * r.coverage)}% covered`,
		`${capital(status.source)}: ${rate}${missed}, ${errors}`];
};

/** @type {(status: Status) => Check} */
const broker = ({ broker: address, connected, backlog, ended, delivery_troubles: troubles }) => {
	if (!address) return ['unknown', 'MQTT: no broker is set', 'Readings are stored, and not published'];
	if (ended) return ['unknown', 'MQTT: closed', address];
	const waiting = `${counted(backlog, 'message')} waiting`;
	if (troubles.length > 0) {
		return ['warning', 'MQTT: delivery impaired', [...troubles.map(capital), waiting].join('. ')];
	}
	const note = `${address}, ${waiting}`;
	return connected ? ['healthy', 'MQTT: connected', note] : ['warning', 'MQTT: unreachable', note];
};

/** @type {(status: Status) => Check} */
const relays = ({ relay_trouble: trouble }) => (trouble
	? ['fault', 'Relays: not following the verdict', capital(trouble)]
	: ['healthy', 'Relays: following the verdict', '']);

/** @type {Check} */
const unsynchronised = ['warning', 'Clock: not synchronised', 'Dates and times may be wrong'];

/** @type {(status: Status) => Check} */
const daemon = ({ version, readings, budget_overruns: late, budget_ms: budget }) => {
	const overruns = `${late} of ${counted(readings, 'reading')} took over ${budget} ms`;
	return ['healthy', 'Daemon: running', `edged ${version}; ${overruns}`];
};

/** @type {(status: Status, r: Reading | null) => Check[]} */
const links = (status, r) => [
	sampling(status, r),
	broker(status),
	...(status.relays > 0 ? [relays(status)] : []),
	status.store_trouble
		? ['warning', 'Disk: not being written', capital(status.store_trouble)]
		: ['healthy', 'Disk: being written', ''],
	status.model
		? ['healthy', 'Model: loaded', `${status.model}, ${r?.model_adapted ? '' : 'not '}adapted to this machine`]
		: ['warning', 'Model: none', 'There are no hours left without one: see the journal'],
	...(r?.clock_synced === false ? [unsynchronised] : []),
	daemon(status),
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
	/** @type {Check} */
	const unheard = ['unknown', 'Sensors: not heard', capital(latest?.cause ?? '')];
	fill('sensors', ...(channels?.map((channel) => sensor(channel, latest)) ?? [unheard]).map(item));
	fill('links', ...links(status, latest).map(item));
}
