package args

import "golang.org/x/sys/windows"

const foreignUsage = `
Also, as in Inno Setup, NSIS and MSI:
  /VERYSILENT /S /quiet /qn, /SILENT /passive, /DIR= /D= TARGETDIR=,
  /LOG= /log, /CURRENTUSER /ALLUSERS, /COMPONENTS= /NOICONS /?
`

func parseProcess() (Options, error) {
	return ParseWindows(windows.UTF16PtrToString(windows.GetCommandLine()))
}
