# `make dist` runs this with the version of internal/release in ASPLANNED_VERSION.
# The same commit and Go version give the same bytes.
version: 2
project_name: asplanned

snapshot:
  version_template: "{{ .Env.ASPLANNED_VERSION }}"

before:
  hooks:
    - mkdir -p bin/completions
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/asplanned completion $shell > bin/completions/asplanned.$shell; done'

builds:
  - id: asplanned
    main: ./cmd/asplanned
    binary: asplanned
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false, -gcflags=all=-dwarf=false]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: &targets [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
  - &provider
    id: provider
    main: ./cmd/terraform-provider-asplanned
    binary: terraform-provider-asplanned
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false, -gcflags=all=-dwarf=false]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: *targets
  # The same bytes, under the name that a mirror expects.
  - <<: *provider
    id: mirrored
    binary: terraform-provider-asplanned_v{{ .Version }}

archives:
  - id: programs
    ids: [asplanned, provider]
    name_template: asplanned_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: &executable { owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}" }
    files:
      - { src: LICENSE, info: &plain { owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}" } }
      - { src: internal/release/NOTICES.txt, strip_parent: true, info: *plain }
      - { src: README.md, info: *plain }
      - { src: CHANGELOG.md, info: *plain }
      - { src: CONTRIBUTING.md, info: *plain }
      - { src: SECURITY.md, info: *plain }
      - { src: docs, info: *plain }
      - { src: examples/never-empty/main.tf, info: *plain }
      - { src: "bin/completions/*", dst: completions, strip_parent: true, info: *plain }
  # It holds nothing but the binary, so that a lock file gets one checksum whether
  # the provider came from this zip, from `install` or from `adopt --vendor`.
  # Its licence notices are inside the binary, and in a file beside the zip.
  - id: mirror
    ids: [mirrored]
    name_template: terraform-provider-asplanned_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [zip]
    builds_info: *executable
    files: [none*]

checksum:
  name_template: terraform-provider-asplanned_{{ .Version }}_SHA256SUMS
  extra_files:
    - glob: terraform-registry-manifest.json
      name_template: terraform-provider-asplanned_{{ .Version }}_manifest.json
    - glob: internal/release/NOTICES.txt
      name_template: terraform-provider-asplanned_{{ .Version }}_NOTICES.txt

changelog:
  disable: true
release:
  disable: true
