// The daemon's answers. docs/messages.md describes readings and events.

/**
 * @typedef {object} Header
 * @property {string} bearing
 * @property {string} source
 * @property {string} stream
 * @property {number} seq
 * @property {number} life
 * @property {string} time
 * @property {number} running_hours
 * @property {'learning' | 'healthy' | 'degrading' | 'critical'} stage
 * @property {'running' | 'stopped' | 'off_speed' | 'sensor_fault'} condition
 */

/**
 * @typedef {Header & Record<`ch${number}_${string}`, number | null> & {
 *   acknowledged: boolean, cause: string | null, clock_synced: boolean | null, fault: string | null, likely_source: string | null,
 *   hi: number | null, hi_threshold: number | null, onset_hours: number | null, rms_g: number | null, level_ratio: number | null,
 *   rul_hours: number | null, rul_hours_low: number, rul_hours_high: number, iso_zone: string | null, model_adapted: boolean | null,
 *   faulty_channels: number, coverage: number, missed_samples: number, crc_errors: number, adc_resets: number,
 *   sample_rate_hz: number | null, latency_ms: number,
 * }} Reading
 */

/** @typedef {Header & {changed: string, channel: number | null, from: string, to: string, reason: string, who: string | null, why: string | null}} Change */
/** @typedef {{number: number, bias_v: number | null, fault: string | null}} Channel */
/** @typedef {{name: string, latest: Reading | null, channels: Channel[] | null, last_action: Change | null}} Bearing */

/**
 * @typedef {{
 *   gateway: string, version: string, source: string, model: string, outage: string | null, store_trouble: string | null,
 *   broker: string, connected: boolean, backlog: number, readings: number, budget_overruns: number, budget_ms: number,
 *   delivery_troubles: string[],
 *   bearings: Bearing[], advice: Record<string, string>, silence_s: number | null, snapshot_s: number, ended: boolean,
 * }} Status
 */

/** @typedef {{running_hours: number, condition: string, hi?: number, rul_hours?: number, rul_hours_low?: number, rul_hours_high?: number, levels?: string}} Sample */
/** @typedef {{part: string, hz: number}} Line */
/** @typedef {{end: number, levels: string}} Column */
/** @typedef {{bin_hz: number, values: number[]}} Curve */
/**
 * @typedef {Header & {
 *   psd: Curve, envelope: Curve | null, baseline: Curve | null, no_baseline: string, lines: Line[] | null,
 * }} Spectra
 */
/** @typedef {{file: string, reason: string, stage: string, life: number, time: string, bytes: number}} Capture */

/**
 * @typedef {{
 *   channels: number[], channel: number, trend: Sample[] | null, worn: Sample[] | null, floor_db: number, nyquist_hz: number,
 *   stage_event: Change | null, events: Change[] | null, spectra: Spectra | null, captures: Capture[] | null,
 * }} Detail
 */

export {};
