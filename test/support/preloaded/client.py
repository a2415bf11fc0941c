# Stands on PATH as gcloud: hands its arguments, environment and streams to server.py, and exits as gcloud did.
import _socket
import array
import json
import os
import sys

server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
request = (json.dumps([sys.argv[2:], dict(os.environ), os.getcwd()]) + '\n').encode()
sent = server.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, array.array('i', [0, 1, 2]))])
if request[sent:]:
    server.sendall(request[sent:])
os._exit((server.recv(1) or [1])[0])
