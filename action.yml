name: gketest
description: A throwaway GKE cluster for this job. It is destroyed when the job ends.
branding:
  icon: box
  color: blue

inputs:
  config:
    description: Config files, one to a line. By default gketest.yaml, if there is one.
  name:
    description: The cluster's name. By default the config's, or a made-up one. A name that exists is refused.
  project:
    description: The Google Cloud project.
  location:
    description: A zone or region, or several with commas between them, to try in turn.
  version:
    description: The Kubernetes version. A minor version, a full GKE version, latest, default or oldest.
  set:
    description: Config keys as KEY=VALUE, one to a line. Each value is taken as it is, never as YAML.
  sandbox:
    description: If true, use the offline GKE on the runner, which needs no project and no login.
  keep-on-failure:
    description: If true, keep the cluster when the job fails, until it expires. A cancelled job still destroys it.
    default: 'false'
  job-status:
    description: Leave this unset. It tells the post step how the job went.
    default: ${{ job.status }}

outputs:
  name:
    description: The cluster's name in GKE, or the group's name.
  location:
    description: The cluster's zone or region. Empty for a group.
  kubeconfig:
    description: The path that KUBECONFIG is set to.
  fromStock:
    description: true if the cluster was taken from a stock, otherwise false.
  json:
    description: What gketest deploy --json prints.
  diagnostics:
    description: The folder in which diagnostics are saved after a failure.

runs:
  using: node24
  main: action/main.js
  post: action/post.js
  post-if: always()
