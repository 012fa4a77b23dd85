import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';

const read = name => fs.readFileSync(new URL(name, import.meta.url), 'utf8');
const { contributes } = JSON.parse(read('../package.json'));

test('each key of ptxlens.toml is a setting, which is unset by default', () => {
  const { properties } = contributes.configuration.find(section => section.title === 'Compiler');
  const keys = Object.keys(JSON.parse(read('../../../server/ptxlens.schema.json')).properties);
  const names = keys.map(key => `ptxlens.${key.replace(/-(.)/g, (_, letter) => letter.toUpperCase())}`);
  assert.deepEqual(Object.keys(properties).sort(), names.sort());
  for (const setting of Object.values(properties)) assert.match(JSON.stringify(setting.default), /^(null|""|\[\]|\{\})$/);
});
