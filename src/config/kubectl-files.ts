// Which of a kubectl step's arguments are paths.

/** Their paths are relative to the config. */
export const FILE_FLAGS = [
  '-f',
  '-k',
  '--filename',
  '--kustomize',
  '--patch-file',
  '--from-file',
  '--from-env-file',
];

export interface FileArgument {
  index: number;
  flag: string;
  /** What the argument has before the path, such as `--from-file=KEY=`. */
  prefix: string;
  path: string;
}

/** The values of `flags`. Only one that names a file is a path: that of `logs -f POD` is not. */
export function fileArguments(words: string[], flags = FILE_FLAGS): FileArgument[] {
  const end = words.indexOf('--');
  return words.slice(0, end < 0 ? undefined : end).flatMap((word, index) => {
    const joined = flags.find((name) => word.startsWith(`${name}=`));
    const flag = joined ?? flags.find((name) => name === words[index - 1]);
    const path = word.slice(joined ? joined.length + 1 : 0).replace(/^[\w.-]+=/, '');
    return flag && path ? [{ index, flag, prefix: word.slice(0, -path.length), path }] : [];
  });
}
