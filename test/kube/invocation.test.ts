import { expect, test } from 'vitest';
import { commandFor, environmentFor, mayReadInput, mayStopHalfway } from '../../src/kube/invocation.js';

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

test.each([
  ['delete pod db-0', true],
  ['-n db delete pod db-0', true],
  ['create -f two.yaml', true],
  ['patch pods --all --type=json -p []', true],
  ['rollout undo deployment/app', true],
  ['some-plugin get', true],
  ['rollout status deployment/app', false],
  ['create namespace db', false],
  ['apply -f two.yaml', false],
  ['get pods -l app=db', false],
  ['exec db-0 -- rm -f delete', false],
])('kubectl %s may stop halfway: %s', (args, expected) => {
  expect(mayStopHalfway(args.split(' '))).toBe(expected);
});

test('kubectl is not told that it runs in a pod, whose namespace it would take', () => {
  const env = environmentFor({ KUBERNETES_SERVICE_HOST: '127.0.0.1', HOME: '/home/ci' }, target);
  expect(env).not.toHaveProperty('KUBERNETES_SERVICE_HOST');
  expect(env.HOME).toBe('/home/ci');
});
