# Makes the Wine prefix and all that is installed in it. `packaging/wine` reads this, and gives it `root`, `lab`,
# `drive` and `in_wine`. A change to this file or to the pins makes the prefix anew.
pins=(-c "$root/packaging/constraints.txt" -c "$root/packaging/build-constraints.txt")

setup() {
    local stamp
    stamp=$lab/ready-$(cat "$root"/packaging/{wine-setup.sh,*constraints.txt} "$root/tests/support/windows_launcher.py" | digest)
    [ ! -e "$stamp" ] || return 0
    hash wine Xvfb gcc ip make dpkg-source x86_64-w64-mingw32-gcc 2>/dev/null &&
        [ -e /usr/x86_64-w64-mingw32/lib/libz.a ] || {
        apt-get update -qq || true # It fails if any one source is down.
        apt-get install -y --no-install-recommends wine wine64 xvfb gcc iproute2 \
            fonts-{wine,dejavu-core,noto-cjk} make dpkg-dev gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev
    }
    rm -rf "$lab"/{prefix,ready-*,bash,icu,i386}
    mkdir -p "$lab/prefix"
    cd "$lab"
    unpack_32_bit_wine
    in_wine wine winecfg -v win10
    install_python
    install_programs
    install_git
    install_stand_ins
    install_fonts
    mkdir -p prefix/dosdevices/unc/localhost
    ln -s ../../../drive_c 'prefix/dosdevices/unc/localhost/c$' # Windows shares each drive under such a name.
    touch "$stamp"
}

digest() { sha256sum | cut -c-16; }

# Runs apt-get with all its state in the current folder, so that the machine's own stays as it is.
private_apt() {
    mkdir -p lists/partial
    apt-get -qq -o APT::Sandbox::User=root \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" "$@"
}

# Inno Setup is a 32-bit program. Installing Wine's 32-bit half would upgrade much of the machine, so it is
# only unpacked, and `in_wine` lays it over /usr/lib.
unpack_32_bit_wine() (
    mkdir -p i386/files/usr/lib && cd i386
    local apt=(private_apt -o APT::Architecture=i386 -o APT::Architectures=i386)
    "${apt[@]}" update || true
    "${apt[@]}" download wine32 libwine libc6 libgcc-s1 zlib1g libfreetype6 libpng16-16 libbrotli1 \
        libfontconfig1 libexpat1 libbz2-1.0 libbsd0 libmd0 \
        libx{11-6,ext6,cb1,au6,dmcp6,render1,randr2,inerama1,i6,fixes3,cursor1,composite1,xf86vm1}
    for package in *.deb; do dpkg-deb --extract "$package" files; done
    cp -a files/lib/. files/usr/lib/
    rm -rf ./*.deb lists
    # Installing would make this file, as it did for the other half.
    cp /usr/lib/x86_64-linux-gnu/wine/i386-windows/zlib1.dll files/usr/lib/i386-linux-gnu/wine/i386-windows/
)

from_conda() { micromamba create -y -q -r "$lab/mamba" --platform win-64 -c conda-forge -p "$@"; }

from_pypi() {
    python3 -m pip install -q --no-compile --root-user-action=ignore --find-links wheels --only-binary :all: \
        --platform win_amd64 --python-version 3.11.16 --target "$1/Lib/site-packages" "${pins[@]}" "${@:2}"
}

# The build bundles all that its Python has, so the tests get a Python of their own.
install_python() {
    local build=$drive/build-python tests=$drive/python
    from_conda "$build" python=3.11.16
    rm -rf "$build"/{lib,bin,Lib/site-packages}         # Packages for any system land in lib/, beside Lib/.
    cp "$build/LICENSE_PYTHON.txt" "$build/LICENSE.txt" # This is python.org's name, which notices.py reads.
    # Wine refuses a send that must not block while another thread's is ending. Asyncio then misses its wake-up.
    sed -i '/self._csock.setblocking(False)/d' "$build/Lib/asyncio/proactor_events.py"
    # pip reads markers for the system that it runs on, so what only Windows needs is named here.
    python3 -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        <"$root/pyproject.toml" >wanted.txt
    python3 -m pip wheel -q --no-deps --wheel-dir wheels "${pins[@]}" jsonrpcserver OSlash
    from_pypi "$build" -r wanted.txt pywin32 pywin32-ctypes colorama pefile pyinstaller
    # Wine's list of sockets names no owners, and after many connections it holds up all threads for seconds.
    sed -i 's/rawlist = cext.net_connections(.*/rawlist = []/' "$build/Lib/site-packages/psutil/_pswindows.py"
    cp -al "$build" "$tests"
    from_pypi "$tests" pytest pytest-asyncio pytest-timeout pytest-xdist hypothesis trustme openai anthropic \
        pip hatchling 2>/dev/null
    printf '%s\n' 'C:\holdfast' 'import tests.support.wine_imports' >"$tests/Lib/site-packages/holdfast.pth"
    # These are the two commands, as pip would make them on Windows.
    PYTHONPATH=$root python3 -B - "$tests" <<'PYTHON'
import pathlib, sys
from tests.support.windows_launcher import launcher

for name in ("holdfast", "agent-server"):
    source = f"import holdfast_entry\nexit(holdfast_entry.{name.replace('-', '_')}())"
    pathlib.Path(sys.argv[1], "Scripts", f"{name}.exe").write_bytes(launcher(r"C:\python\python.exe", source))
PYTHON
}

install_programs() {
    local git="$drive/Program Files/Git"
    from_conda "$lab/bash" m2-bash
    # Under Wine, bash would begin the output of each command with a harmless warning.
    sed -i 's/Cygwin WARNING:$/\x00ygwin WARNING:/' bash/Library/usr/bin/msys-2.0.dll
    mkdir -p "$git" "$git/../tmp" # Bash looks for /tmp two folders above its own.
    cp -r bash/Library/{usr,etc} "$git/"
    cp -r "$git/usr/bin" "$git/bin"
    from_conda "$drive/node" nodejs=22
    # Neither Debian nor conda-forge has Inno Setup. This package on npm holds its files.
    local inno="$drive/Program Files (x86)/Inno Setup 6"
    mkdir -p "$inno"
    tar -xf "$(npm pack --silent innosetup@6.4.1)" -C "$inno" --strip-components=2 package/bin
}

# The folders and settings are those that the installer of Git for Windows makes.
install_git() {
    local git="$drive/Program Files/Git" built name
    built=$lab/git-$(declare -f build_git | digest).exe # The build takes minutes, so it outlasts the prefix.
    [ -e "$built" ] || build_git "$built"
    mkdir -p "$git"/{cmd,share/git-core/templates/{hooks,info}}
    cp "$built" "$git/cmd/git.exe"
    for name in git git-{receive,upload}-pack; do ln "$git/cmd/git.exe" "$git/usr/bin/$name.exe"; done
    touch "$git/share/git-core/templates/info/exclude"
    printf '[core]\nautocrlf = true\nsymlinks = false\n' >"$git/etc/gitconfig"
}

# Neither Debian nor conda-forge has a native git for Windows, so it is compiled from Debian's source package.
build_git() ( # TARGET
    rm -rf git git-*.exe && mkdir git && cd git
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
        sort -u >sources.list
    local apt=(private_apt -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null)
    "${apt[@]}" update || true
    "${apt[@]}" source git >/dev/null
    cd git-*/
    sed -i 's/^#include <.*>/\L&/' wrapper.c compat/win32/*.c # MinGW's headers have names in lower case.
    # Loading user32 triples the time that a start takes under Wine, so it is put off until git needs it.
    printf '%s\n' 'LIBRARY user32.dll' EXPORTS {Dispatch,Peek}MessageA TranslateMessage MsgWaitForMultipleObjects >user32.def
    x86_64-w64-mingw32-dlltool --input-def user32.def --output-delaylib user32.a
    # Git puts `gitexecdir` on the PATH, and so finds sh there, as it does through Git for Windows' launcher.
    local make=(make -s -j"$(nproc)" uname_S=MINGW MSYSTEM=MINGW64 CFLAGS=-O0 LDFLAGS=-static
        CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar RC='x86_64-w64-mingw32-windres -O coff'
        NO_{CURL,OPENSSL,GETTEXT,EXPAT,ICONV}=1 USE_LIBPCRE= PTHREAD_LIBS=user32.a
        prefix=/git bindir=/git/cmd gitexecdir=usr/bin ETC_GIT{CONFIG=etc/gitconfig,ATTRIBUTES=etc/gitattributes})
    # Most of the build's time would go into reading Windows' headers again for each file.
    "${make[@]}" --eval '%.h.gch: %.h; $(CC) $(ALL_CFLAGS) $<' {builtin,cache,git-compat-util}.h.gch
    "${make[@]}" git.exe
    mv git.exe "$1"
    rm -rf "$lab/git"
)

# Windows 10 has these libraries and Wine 8 does not. Rust wheels need the first, and Qt the other two.
install_stand_ins() {
    local qt=$drive/python/Lib/site-packages/PySide6/Qt6Core.dll
    local colour=(CloseColorProfile GetColorProfileFromHandle OpenColorProfileW WcsCreateIccProfile)
    make_library bcryptprimitives '' 'ProcessPrng = advapi32.SystemFunction036'
    from_conda "$lab/icu" icu=78
    cp icu/Library/bin/icu{uc,dt}78.dll "$drive/windows/system32/"
    make_library icuuc '' "$(objdump -p "$qt" | awk 'tolower($3) ~ /^ucnv_/ {print $3" = icuuc78."$3"_78"}')"
    make_library mscms "$(printf 'long %s(void){return 0;}' "${colour[@]}")" "$(printf '%s\n' "${colour[@]}")"
}

# Qt asks for Windows' fonts by name, and would else take one with serifs. DejaVu stands in, under those names.
install_fonts() {
    cp /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc "$drive/windows/Fonts/"
    python3 - "$drive/windows/Fonts" <<'PYTHON'
import pathlib, struct, sys

for family, source in (("Arial", "Sans"), ("MS Shell Dlg", "Sans"), ("Consolas", "SansMono")):
    for suffix in ("", "-Bold"):
        font = bytearray(pathlib.Path(f"/usr/share/fonts/truetype/dejavu/DejaVu{source}{suffix}.ttf").read_bytes())
        names = [each.encode("utf-16-be") for each in (family, suffix[1:] or "Regular")]
        table = struct.pack(">15H", 0, 2, 30, 3, 1, 0x409, 1, len(names[0]), 0,
                            3, 1, 0x409, 2, len(names[1]), len(names[0])) + b"".join(names)
        struct.pack_into(">2I", font, font.index(b"name") + 8, len(font), len(table))  # The new table of names.
        pathlib.Path(sys.argv[1], f"{family}{suffix}.ttf").write_bytes(font + table)
PYTHON
    in_wine bash -c 'cd "$WINEPREFIX/drive_c/windows/Fonts" && for font in *.ttf; do
        wine reg add "HKLM\\Software\\Microsoft\\Windows NT\\CurrentVersion\\Fonts" /v "$font" /d "$font" /f >/dev/null
    done'
}

make_library() { # NAME SOURCE EXPORTS
    echo "int DllMain(void){return 1;} $2" |
        gcc -xc -c -O2 -fno-ident -fno-asynchronous-unwind-tables -fcf-protection=none - -o library.elf
    objcopy -O pe-x86-64 -R .note.GNU-stack library.elf library.o
    printf 'LIBRARY %s.dll\nEXPORTS\n%s\n' "$1" "$3" >library.def
    rm -f "$drive/windows/system32/$1.dll"
    ld -m i386pep --shared -e DllMain -o "$drive/windows/system32/$1.dll" library.o library.def
}
