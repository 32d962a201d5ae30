@echo off
setlocal enabledelayedexpansion
cd /d "%~dp0.."
if exist lang\en set /p greeting=<lang\en\greeting.txt
if exist lang\de set /p greeting=<lang\de\greeting.txt
set /p name=<config\name.txt
echo !greeting!, !name!.
pause
