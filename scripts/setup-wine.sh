#!/bin/sh
# Makes a Wine prefix in which Go programs run, and PREFIX/bin/wine to start them.
# A finished prefix is left alone.
#
# Debian packages: wine wine64 wine32:i386 gcc-mingw-w64-x86-64 gcc-mingw-w64-i686
set -eu

if [ $# -ne 1 ]; then
	echo "usage: setup-wine.sh PREFIX" >&2
	exit 2
fi
for tool in wine wineserver x86_64-w64-mingw32-gcc i686-w64-mingw32-gcc; do
	if ! command -v "$tool" >/dev/null; then
		echo "setup-wine.sh: $tool is not installed" >&2
		exit 1
	fi
done

mkdir -p "$1/home" "$1/bin"
WINEPREFIX=$(cd "$1" && pwd)

# Debian's Wine does not reserve 0x7ffe0000, which Windows programs need. With
# random addresses the heap lands there in about one start of 5,000, and the
# program dies. PREFIX/bin/wine turns them off, where the container allows it.
fixed="setarch -R"
$fixed true 2>/dev/null || fixed=
launcher=$WINEPREFIX/bin/wine
printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$fixed" "$(command -v wine)" >"$launcher.new"
chmod +x "$launcher.new"
mv "$launcher.new" "$launcher"

marker=$WINEPREFIX/.stubsmith-ready
[ -e "$marker" ] && exit 0

# Wine links Desktop and Documents into $HOME, where tests would leave shortcuts.
export WINEPREFIX HOME="$WINEPREFIX/home"
export WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe="
unset DISPLAY WAYLAND_DISPLAY XDG_CONFIG_HOME XDG_DATA_HOME

"$launcher" wineboot -i
"$launcher" winecfg -v win10
wineserver -w

# The Go runtime needs ProcessPrng from bcryptprimitives.dll, which Wine 8.0 lacks.
# A DLL with no code forwards it to RtlGenRandom, which takes the same arguments.
def=$WINEPREFIX/bcryptprimitives.def
cat >"$def" <<'DEF'
LIBRARY bcryptprimitives
EXPORTS
ProcessPrng = advapi32.SystemFunction036
DEF

forward() {
	dll=$WINEPREFIX/drive_c/windows/$2/bcryptprimitives.dll
	[ -e "$dll" ] || "$1-w64-mingw32-gcc" -shared -nostdlib -Wl,-e,0 -o "$dll" "$def"
}
forward x86_64 system32
if [ -d "$WINEPREFIX/drive_c/windows/syswow64" ]; then
	forward i686 syswow64
fi

rm "$def"
touch "$marker"
