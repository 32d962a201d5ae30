; The benchmark defines Tree.
[Setup]
AppId=BenchInno
AppName=Bench
AppVersion=1.1
DefaultDirName={localappdata}\Programs\Bench
PrivilegesRequired=lowest
OutputBaseFilename=inno
Compression=lzma2/max
SolidCompression=yes

[Files]
Source: "{#Tree}\*"; DestDir: "{app}"; Flags: recursesubdirs createallsubdirs ignoreversion
