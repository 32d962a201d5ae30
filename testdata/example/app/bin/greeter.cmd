@echo off
setlocal enabledelayedexpansion
for /d %%d in ("%~dp0..\lang\*") do set /p greeting=<"%%d\greeting.txt"
set /p name=<"%~dp0..\config\name.txt"
echo !greeting!, !name!.
pause
