; The benchmark defines COMPRESSOR, TREE and OUT.
Unicode true
SetCompressor ${COMPRESSOR}
Name "Bench"
OutFile "${OUT}"
RequestExecutionLevel user

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\BenchNSIS"

Section
  SetOutPath "$INSTDIR"
  File /r "${TREE}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${KEY}" "DisplayName" "Bench"
  WriteRegStr HKCU "${KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
SectionEnd

Section "Uninstall"
  DeleteRegKey HKCU "${KEY}"
SectionEnd
