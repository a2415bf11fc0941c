import { formatPath } from './faults.js';
import { valueAt } from './merge.js';
import type { Config } from './types.js';

/**
 * The first gcloud release that can know a key, from its release notes. Where they are silent it is 529:
 * 528 refuses those keys and 588 takes them, and a release in between is given the benefit of the doubt.
 */
const FIRST_RELEASES: [release: number, holder: string, keys: string][] = [
  [529, 'containerd', 'registryHosts'],
  [544, 'containerd', 'writableCgroups'],
  [507, 'systemConfig.kubeletConfig', 'allowedUnsafeSysctls containerLogMaxSize containerLogMaxFiles'],
  [507, 'systemConfig.kubeletConfig', 'imageGcLowThresholdPercent imageGcHighThresholdPercent'],
  [507, 'systemConfig.kubeletConfig', 'imageMinimumGcAge imageMaximumGcAge'],
  [521, 'systemConfig.kubeletConfig', 'singleProcessOomKill'],
  [530, 'systemConfig.kubeletConfig', 'maxParallelImagePulls'],
  [533, 'systemConfig.kubeletConfig', 'evictionSoft evictionSoftGracePeriod evictionMinimumReclaim'],
  [533, 'systemConfig.kubeletConfig', 'evictionMaxPodGracePeriodSeconds'],
  [555, 'systemConfig.kubeletConfig', 'shutdownGracePeriodSeconds shutdownGracePeriodCriticalPodsSeconds'],
  [560, 'systemConfig.kubeletConfig', 'crashLoopBackOff'],
  [529, 'systemConfig.linuxConfig', 'kernelOverrides timeZone customNodeInit nodeVfioConfig diskIoScheduler'],
  [529, 'systemConfig.linuxConfig', 'additionalEtcHosts additionalEtcResolvConf'],
  [529, 'systemConfig.linuxConfig', 'additionalEtcSystemdResolvedConf'],
  [530, 'systemConfig.linuxConfig', 'transparentHugepageEnabled transparentHugepageDefrag'],
  [539, 'systemConfig.linuxConfig', 'swapConfig'],
  [554, 'systemConfig.linuxConfig', 'nodeKernelModuleLoading'],
  [561, 'systemConfig.linuxConfig', 'accurateTimeConfig'],
];

/** The paths of the keys that this release of gcloud, such as 528, is known to refuse. */
export function keysBeyondGcloud(config: Config, gcloudVersion: number): string[] {
  const owners = [[], ...Object.keys(config.pools).map((name) => ['pools', name])];
  const tooNew = FIRST_RELEASES.filter(([release]) => release > gcloudVersion).flatMap(([, holder, keys]) =>
    keys.split(' ').map((key) => [...holder.split('.'), key]),
  );
  return owners
    .flatMap((owner) => tooNew.map((path) => [...owner, ...path]))
    .filter((path) => valueAt(config, path) !== undefined)
    .map(formatPath);
}

/** Whether it is worth starting gcloud to ask for its version. */
export function hasRecentGcloudKeys(config: Config): boolean {
  return keysBeyondGcloud(config, 0).length > 0;
}
