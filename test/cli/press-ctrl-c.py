"""Usage: PATTERN COMMAND...

Runs COMMAND on a pseudo-terminal, which Node cannot open, and types Ctrl-C once its output has
matched PATTERN. Prints that output and exits with COMMAND's code.
"""
import fcntl
import os
import pty
import re
import struct
import sys
import termios

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    os.execv(sys.argv[2], sys.argv[2:])

screen, pressed = b"", False
while True:
    try:
        chunk = os.read(terminal, 65536)
    except OSError:  # Linux's way to say that the other side has closed
        break
    if not chunk:
        break
    screen += chunk
    if not pressed and re.search(sys.argv[1], screen.decode(errors="replace")):
        os.write(terminal, b"\x03")
        pressed = True

sys.stdout.buffer.write(screen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
