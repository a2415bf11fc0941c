// What the library takes: a config file's content as an object. Every key is optional.
import type { Addon, Config, FirewallRule, LocalSsds, PoolConfig, Stock } from './types.js';

type Scalar = string | number | boolean;
type MetadataInput = Record<string, Scalar | { file: string }>;
type Loosened<Base, Changes> = Omit<Base, keyof Changes> & Changes;

export type PoolInput = Loosened<
  PoolConfig,
  {
    /** A number, or text such as `100GB`. */
    diskSizeGb?: number | string;
    /** A bare number means raw NVMe block devices. */
    localSsds?: number | { count?: number; mode?: LocalSsds['mode'] };
    labels?: Record<string, Scalar>;
    metadata?: MetadataInput;
    accelerator?: Loosened<NonNullable<PoolConfig['accelerator']>, { count?: number }>;
  }
>;

export type ConfigInput = ClusterInput & {
  /** Each is laid over the rest of the config. */
  clusters?: Record<string, ClusterInput | false>;
};

type ClusterInput = Loosened<
  Omit<Config, 'clusters'>,
  {
    /** A preset that this config extends. */
    preset?: string;
    labels?: Record<string, Scalar>;
    metadata?: MetadataInput;
    /** `false` drops a pool that the preset has. */
    pools?: Record<string, PoolInput | false>;
    /** `false` drops an add-on that the preset has; a part of one changes it. */
    addons?: Record<string, Partial<Addon> | false>;
    firewall?: Record<string, Partial<FirewallRule> | false>;
    stock?: Partial<Stock> | false;
  }
>;
