# Runs the real gcloud for each client, in a fork of a process that has its modules loaded already.
# gcloud's own launcher starts it, as: python -S server.py LIB/gcloud.py FOLDER
import gc
import importlib
import json
import os
import select
import shlex
import signal
import socket
import sys
import threading
import traceback

entry, folder = sys.argv[1:]
here, lib = sys.path[0], os.path.dirname(entry)
root = os.environ['CLOUDSDK_ROOT_DIR']
sys.path[:1] = [lib, os.path.join(lib, 'third_party')]

import gcloud
from googlecloudsdk.core import log
from googlecloudsdk.core.configurations import named_configs

for name in """gcloud_main api_lib.compute.base_classes api_lib.compute.lister
    api_lib.compute.managed_instance_groups_utils api_lib.container.api_adapter api_lib.container.transforms
    command_lib.compute.disks.flags command_lib.compute.firewall_rules.flags command_lib.compute.instances.flags
    command_lib.container.container_command_util command_lib.container.flags core.credentials.google_auth_credentials
    core.credentials.http core.credentials.requests core.credentials.transports core.updater.update_manager
    core.universe_descriptor.universe_descriptor generated_clients.apis.compute.v1.compute_v1_client
    generated_clients.apis.compute.v1.resources generated_clients.apis.container.v1.container_v1_client""".split():
    importlib.import_module(f'googlecloudsdk.{name}')
gc.freeze()


def serve(client):
    request, streams, _, _ = socket.recv_fds(client, 1 << 16, 3)
    while not request.endswith(b'\n'):
        request += client.recv(1 << 16) or os._exit(1)
    arguments, env, cwd = json.loads(request)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env, CLOUDSDK_ROOT_DIR=root)
    sys.argv = [entry, *arguments]
    # Whatever kills the client kills this gcloud.
    threading.Thread(target=lambda: (client.recv(1), os._exit(1)), daemon=True).start()
    named_configs.ActivePropertiesFile.Invalidate()
    log.Reset(sys.stdout, sys.stderr)
    code = 0
    try:
        gcloud.main()
    except SystemExit as ending:
        code = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    sys.stdout.flush()
    sys.stderr.flush()
    os.closerange(0, 3)
    client.send(bytes([code]))


address = os.path.join(folder, 'socket')
listener = socket.create_server(address, family=socket.AF_UNIX, backlog=200)
with open(os.path.join(folder, 'gcloud'), 'w') as script:
    command = shlex.join([sys.executable, '-SE', os.path.join(here, 'client.py'), address])
    script.write(f'#!/bin/sh\nexec {command} "$@"\n')
    os.chmod(script.name, 0o755)
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print('ready', flush=True)

# It ends with whoever holds its input open.
while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
    with listener.accept()[0] as connection:
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            try:
                serve(connection)
            except BaseException:
                traceback.print_exc()
            os._exit(0)
