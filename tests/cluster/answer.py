"""usage: answer.py PASSWORD COMMAND...

Runs the command on a terminal, prints what it shows, and types the password at each prompt for one.
"""
import os
import pty
import re
import sys

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[2], sys.argv[2:])

shown = b""
while True:
    try:
        text = os.read(terminal, 4096)
    except OSError:
        break
    if not text:
        break
    shown += text
    if re.search(rb"password[^\n]*: $", shown, re.IGNORECASE):
        os.write(terminal, sys.argv[1].encode() + b"\n")
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
