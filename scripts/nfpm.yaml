# scripts/release runs nfpm in the folder that becomes a target's archive.
name: inlay
version: ${VERSION}
arch: ${ARCH}
section: utils
maintainer: ${MAINTAINER}
homepage: https://github.com/inlay/inlay
license: Apache-2.0
description: Convert, inspect, reshape and query Parquet files
depends: [libc6, libstdc++6]
contents:
  - { src: inlay, dst: /usr/bin/inlay }
  - { src: man/*, dst: /usr/share/man/man1/ }
  - { src: completions/inlay.bash, dst: /usr/share/bash-completion/completions/inlay }
  - { src: completions/_inlay, dst: /usr/share/zsh/vendor-completions/_inlay }
  - { src: completions/inlay.fish, dst: /usr/share/fish/vendor_completions.d/inlay.fish }
  - { src: drivers/*, dst: /usr/share/inlay/drivers/ }
  - { src: LICENSE, dst: /usr/share/doc/inlay/copyright }
