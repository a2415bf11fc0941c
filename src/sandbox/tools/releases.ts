import { GketestError } from '../../errors.js';
import { CATALOG, type ToolName } from './catalog.js';

export interface Checksum {
  algorithm: 'sha256' | 'md5';
  hex: string;
}

/** Where a tool's makers publish its build for this machine. */
export interface Release {
  url: string;
  checksumUrl: string;
  readChecksum: (published: string) => Checksum | undefined;
  /** The program's path in the archive. Without one, the download is the program. */
  program?: string;
  /** What to unpack, when the program alone is not enough. */
  folder?: string;
}

type Platform = Pick<NodeJS.Process, 'platform' | 'arch'>;

/** Kubernetes' name for the machine's architecture. Refuses one for which there is nothing to install. */
export function releaseArch({ platform, arch }: Platform): 'amd64' | 'arm64' {
  if (platform === 'linux' && arch === 'x64') return 'amd64';
  if (platform === 'linux' && arch === 'arm64') return 'arm64';
  const why = platform === 'linux' ? '' : ' Kubernetes publishes its server programs for Linux only.';
  const where = platform === 'win32' ? 'WSL 2' : 'a Linux container or virtual machine';
  throw new GketestError(
    'environment',
    `The sandbox runs on Linux (x64 and arm64), and this is ${platform} on ${arch}.${why}`,
    { hint: `Run it in ${where}. Real GKE does not need the sandbox.` },
  );
}

export function releaseOf(name: ToolName, arch: 'amd64' | 'arm64'): Release {
  const version = CATALOG[name].pinned;
  if (name === 'gcloud') {
    const file = `google-cloud-cli-${version}-linux-${arch === 'amd64' ? 'x86_64' : 'arm'}.tar.gz`;
    return {
      url: `https://storage.googleapis.com/cloud-sdk-release/${file}`,
      // Google lists SHA-256 sums only for the newest release. The bucket has an MD5 for each.
      checksumUrl: `https://storage.googleapis.com/storage/v1/b/cloud-sdk-release/o/${file}`,
      readChecksum: bucketMd5,
      program: 'google-cloud-sdk/bin/gcloud',
      folder: 'google-cloud-sdk',
    };
  }
  if (name === 'etcd') {
    const base = `https://github.com/etcd-io/etcd/releases/download/v${version}`;
    const build = `etcd-v${version}-linux-${arch}`;
    return {
      url: `${base}/${build}.tar.gz`,
      checksumUrl: `${base}/SHA256SUMS`,
      readChecksum: (text) =>
        sha256Line(text.split('\n').find((line) => line.includes(`${build}.tar.gz`)) ?? ''),
      program: `${build}/etcd`,
    };
  }
  if (name === 'helm') {
    const url = `https://get.helm.sh/helm-v${version}-linux-${arch}.tar.gz`;
    return { url, checksumUrl: `${url}.sha256sum`, readChecksum: sha256Line, program: `linux-${arch}/helm` };
  }
  const url = `https://dl.k8s.io/release/v${version}/bin/linux/${arch}/${name}`;
  return { url, checksumUrl: `${url}.sha256`, readChecksum: sha256Line };
}

function sha256Line(line: string): Checksum | undefined {
  const hex = /^[0-9a-f]{64}\b/.exec(line)?.[0];
  return hex ? { algorithm: 'sha256', hex } : undefined;
}

function bucketMd5(metadata: string): Checksum | undefined {
  const base64 = /"md5Hash":\s*"([^"]+)"/.exec(metadata)?.[1];
  return base64 ? { algorithm: 'md5', hex: Buffer.from(base64, 'base64').toString('hex') } : undefined;
}
