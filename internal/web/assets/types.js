// The daemon's answers. docs/reference/messages.md describes readings and events.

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
 *   acknowledged: boolean, cause: string | null, clock_synced: boolean | null, learning_progress: number,
 *   fault: string | null, likely_source: string | null, rpm: number | null,
 *   hi: number | null, hi_threshold: number | null, onset_hours: number | null,
 *   rms_g: number | null, level_ratio: number | null, iso_zone: string | null,
 *   rul_hours: number | null, rul_hours_low: number, rul_hours_high: number, rul_basis?: string | null,
 *   model_adapted: boolean | null,
 *   faulty_channels: number, coverage: number, missed_samples: number, crc_errors: number, adc_resets: number,
 *   sample_rate_hz: number | null, latency_ms: number,
 * }} Reading
 */

/**
 * @typedef {Header & {
 *   changed: string, channel: number | null, from: string, to: string, reason: string,
 *   who: string | null, why: string | null,
 * }} Change
 */

/** @typedef {{number: number, bias_v: number | null, fault: string | null}} Channel */

/**
 * @typedef {{
 *   name: string, latest: Reading | null, channels: Channel[] | null, last_action: Change | null,
 *   channel_numbers: number[], life: number, resting: boolean, advice: string, notices: string[] | null,
 * }} Bearing
 */

/**
 * @typedef {{
 *   gateway: string, version: string, source: string, model: string, outage: string | null,
 *   store_trouble: string | null, broker: string, connected: boolean, backlog: number, delivery_troubles: string[],
 *   readings: number, budget_overruns: number, budget_ms: number, relays: number, relay_trouble: string | null,
 *   bearings: Bearing[], silence_s: number | null, snapshot_s: number, ended: boolean,
 * }} Status
 */

/**
 * @typedef {'hi' | 'rul_hours' | 'rul_hours_low' | 'rul_hours_high' | 'bpfo_g' | 'bpfi_g' | 'bsf_g' | 'ftf_g' | 'gmf_g'
 *   | 'ch_rms_g' | 'ch_envelope_rms_g' | 'ch_kurtosis'} Measure
 */

/** @typedef {{running_hours: number, condition: string, levels?: string} & Partial<Record<Measure, number>>} Sample */
/** @typedef {{part: string, hz: number}} Line */
/** @typedef {{end: number, levels: string}} Column */
/** @typedef {{bin_hz: number, values: number[]}} Curve */

/**
 * @typedef {{
 *   time: string, condition: string, kept: boolean, psd: Curve, envelope: Curve | null, lines: Line[] | null,
 *   waveform: {step_g: number, steps: number[]} | null, baseline: Curve | null, no_baseline: string,
 * }} Spectra
 */

/** @typedef {{file: string, reason: string, stage: string, life: number, time: string, bytes: number}} Capture */
/** @typedef {{number: number, end: Change | null}} Life */

/**
 * @typedef {{
 *   lives: Life[], life: number, channel: number, last_running: Reading | null, trend: Sample[] | null,
 *   floor_db: number, nyquist_hz: number, events: Change[] | null, spectra: Spectra | null, captures: Capture[] | null,
 * }} Detail
 */

export {};
