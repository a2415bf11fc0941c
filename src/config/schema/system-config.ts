// The keys and types of the file that gcloud's --system-config-from-file takes, as of gcloud 588.
// gcloud refuses a number where it wants text, and silently ignores a misspelt key in some maps.
import { refuse } from '../faults.js';
import { boolean, choice, dictionary, integer, list, section, text } from './shapes.js';

const count = integer(0);

const evictionSignals = section({
  memoryAvailable: text,
  nodefsAvailable: text,
  nodefsInodesFree: text,
  imagefsAvailable: text,
  imagefsInodesFree: text,
  pidAvailable: text,
});

const kubeletConfig = section({
  cpuManagerPolicy: choice(['static', 'none']),
  cpuCFSQuota: boolean,
  cpuCFSQuotaPeriod: text,
  podPidsLimit: count,
  insecureKubeletReadonlyPortEnabled: boolean,
  allowedUnsafeSysctls: list(text),
  containerLogMaxSize: text,
  containerLogMaxFiles: count,
  imageGcHighThresholdPercent: integer(0, 100),
  imageGcLowThresholdPercent: integer(0, 100),
  imageMinimumGcAge: text,
  imageMaximumGcAge: text,
  topologyManager: section({
    policy: choice(['none', 'best-effort', 'restricted', 'single-numa-node']),
    scope: choice(['container', 'pod']),
  }),
  memoryManager: section({ policy: choice(['None', 'Static']) }),
  singleProcessOomKill: boolean,
  nodeSwapSizeGib: count,
  maxParallelImagePulls: count,
  shutdownGracePeriodSeconds: count,
  shutdownGracePeriodCriticalPodsSeconds: count,
  evictionSoft: evictionSignals,
  evictionSoftGracePeriod: evictionSignals,
  evictionMinimumReclaim: evictionSignals,
  evictionMaxPodGracePeriodSeconds: count,
  crashLoopBackOff: section({ maxContainerRestartPeriod: text }),
});

const swapSize = section({ swapSizeGib: count, swapSizePercent: integer(0, 100) });
const resolverEntries = list(section({ key: text, value: list(text) }, ['key', 'value']));

const linuxConfig = section({
  sysctl: dictionary(checkSysctl, text),
  cgroupMode: choice(prefixed('CGROUP_MODE', ['V1', 'V2'])),
  hugepageConfig: section({ hugepage_size2m: count, hugepage_size1g: count }),
  transparentHugepageEnabled: choice(
    prefixed('TRANSPARENT_HUGEPAGE_ENABLED', ['ALWAYS', 'MADVISE', 'NEVER']),
  ),
  transparentHugepageDefrag: choice(
    prefixed('TRANSPARENT_HUGEPAGE_DEFRAG', ['ALWAYS', 'DEFER', 'DEFER_WITH_MADVISE', 'MADVISE', 'NEVER']),
  ),
  swapConfig: section({
    enabled: boolean,
    encryptionConfig: section({ disabled: boolean }),
    bootDiskProfile: swapSize,
    ephemeralLocalSsdProfile: swapSize,
    dedicatedLocalSsdProfile: section({ diskCount: count }),
    zswapConfig: section({ enabled: boolean, compressor: text, maxPoolPercent: integer(0, 100) }),
  }),
  kernelOverrides: section({
    kernelCommandlineOverrides: section({
      specRstackOverflow: choice(['SPEC_RSTACK_OVERFLOW_OFF']),
      initOnAlloc: choice(['INIT_ON_ALLOC_OFF']),
    }),
    lruGen: section({ enabled: boolean, minTtlMs: count }),
  }),
  additionalEtcHosts: list(section({ ip: text, host: text }, ['ip', 'host'])),
  additionalEtcSystemdResolvedConf: resolverEntries,
  additionalEtcResolvConf: resolverEntries,
  timeZone: text,
  customNodeInit: section({
    initScript: section({
      gcsUri: text,
      gcsGeneration: count,
      args: list(text),
      gcpSecretManagerSecretUri: text,
    }),
  }),
  nodeKernelModuleLoading: section({
    policy: choice(['ENFORCE_SIGNED_MODULES', 'DO_NOT_ENFORCE_SIGNED_MODULES', 'POLICY_UNSPECIFIED']),
  }),
  accurateTimeConfig: section({ enablePtpKvmTimeSync: boolean }),
  nodeVfioConfig: section({ dmaEntryLimit: count }),
  diskIoScheduler: section({ nodeSystemIoScheduler: text, nodeAttachedDiskIoScheduler: text }),
});

export const systemConfig = section({ kubeletConfig, linuxConfig });

function prefixed(prefix: string, names: string[]): string[] {
  return [...names, 'UNSPECIFIED'].map((name) => `${prefix}_${name}`);
}

function checkSysctl(name: string): void {
  if (/^[\w-]+([./][\w-]+)+$/.test(name)) return;
  refuse('is not the name of a sysctl.', 'Write it in full, like net.core.somaxconn.');
}
