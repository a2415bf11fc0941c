import { expect, test } from 'vitest';
import { commandFor, mayReadInput } from '../../src/kube/invocation.js';

const target = { kubeconfig: '/private', context: 'ours' };

test.each([
  ['kubectl', 'get pods --context prod'],
  ['kubectl', '--kubeconfig=/other get pods'],
  ['kubectl', 'get pods -s https://127.0.0.1:9'],
  ['kubectl', 'get pods -s=127.0.0.1:9'],
  ['kubectl', 'get pods --cluster=prod'],
  ['helm', 'list --kube-context=prod'],
  ['helm', 'list --kube-apiserver https://127.0.0.1:9'],
] as const)('%s %s is refused', (program, args) => {
  expect(() => commandFor(program, args.split(' '), target)).toThrow(/elsewhere than ours/);
});

test.each(['get pods --context ours', 'apply --server-side -f a', 'exec pod -- app --context=x -s y'])(
  'kubectl %s is let through',
  (args) => {
    expect(commandFor('kubectl', args.split(' '), target).join(' ')).toBe(
      `kubectl --kubeconfig=/private --context=ours ${args}`,
    );
  },
);

test("a plugin's name stays first, as kubectl demands", () => {
  expect(commandFor('kubectl', ['neat', '-s', 'x'], target)).toEqual(['kubectl', 'neat', '-s', 'x']);
});

test.each([
  ['apply -f -', true],
  ['apply -f-', true],
  ['apply --filename=-', true],
  ['create secret generic s --from-file=k=/dev/stdin', true],
  ['exec -it pod', true],
  ['run x --stdin', true],
  ['edit pod/x', true],
  ['apply -f app.yaml', false],
  ['get pods -o wide', false],
])('kubectl %s may read its input: %s', (args, expected) => {
  expect(mayReadInput(args.split(' '))).toBe(expected);
});
