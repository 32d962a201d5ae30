# yaml-language-server: $schema=../../docs/stubsmith.schema.json
name: Greeter
id: com.example.greeter
version: 1.0
publisher: Example Ltd
description: Says hello in the language of your choice.
license: EULA.txt

target: linux/amd64
source: app
exclude: ["**/*.cmd"]
launch: bin/greeter.sh
keep: ["config/*"]

components:
  - {id: en, name: English, files: ["lang/en/**"], group: language}
  - {id: de, name: Deutsch, files: ["lang/de/**"], group: language}
