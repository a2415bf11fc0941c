import { invalid } from '../server/api-error.js';

interface MachineSize {
  cpus: number;
  memoryGb: number;
}

const SHARED_CORE_GB: Record<string, number> = {
  'e2-micro': 1,
  'e2-small': 2,
  'e2-medium': 4,
  'g1-small': 1.7,
};
const GB_PER_CPU: Record<string, number> = { standard: 4, highmem: 8, highcpu: 1, megamem: 14, ultramem: 24 };

/** Read from the name, so that any family passes. */
export function machineSize(type: string): MachineSize {
  const sharedCoreGb = SHARED_CORE_GB[type];
  if (sharedCoreGb) return { cpus: 2, memoryGb: sharedCoreGb };
  const [, customCpus, megabytes] = /^(?:[a-z]\d[a-z]?-)?custom-(\d+)-(\d+)(?:-ext)?$/.exec(type) ?? [];
  if (customCpus) return { cpus: Number(customCpus), memoryGb: Number(megabytes) / 1024 };
  const [, gpus] = /^a\d-[a-z]+gpu-(\d+)g$/.exec(type) ?? [];
  if (gpus) return { cpus: 12 * Number(gpus), memoryGb: 85 * Number(gpus) };
  const [, kind = '', cpus] = /^[a-z]\d[a-z]?-([a-z]+)-([1-9]\d*)(?:-[a-z]+)?$/.exec(type) ?? [];
  const gbPerCpu = GB_PER_CPU[kind];
  if (!gbPerCpu) throw invalid(`Invalid machine type "${type}": it does not exist.`);
  return { cpus: Number(cpus), memoryGb: Number(cpus) * gbPerCpu };
}

/** `n2` for `n2-standard-8`. */
export function machineFamily(type: string): string {
  return type.replace(/^custom-/, 'n1-').replace(/-.*/, '');
}
