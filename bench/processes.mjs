// What a process uses, as Linux reports it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

export const CAN_INSPECT = existsSync('/proc/self/smaps_rollup');

export const sum = (values) => values.reduce((total, value) => total + value, 0);

const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
const megabytesIn = (file, field) =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readFileSync(file, 'utf8'))[1]) / 1024;

export const parentOf = (pid) => statOf(pid)[1];
/** With the children that it has waited for. */
export const cpuMs = (pid) => TICK_MS * sum(statOf(pid).slice(11, 15));
export const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;
/** Shared pages are divided among those who share them, so these add up over processes. */
export const sharedOutMegabytes = (pid) => megabytesIn(`/proc/${pid}/smaps_rollup`, 'Pss');
/** Heap and buffers. It does not move when other processes come and go. */
export const ownMegabytes = (pid) => megabytesIn(`/proc/${pid}/status`, 'RssAnon');
export const peakMegabytes = (pid) => megabytesIn(`/proc/${pid}/status`, 'VmHWM');
