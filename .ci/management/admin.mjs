// Usage: admin.mjs CHROMIUM FOLDER_FOR_DATA FOLDER_FOR_SCREENSHOTS BROKER_CLASS_PATH IN_DOUBT_SOURCE
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { apiAt, browse } from './browser.mjs';

const [executablePath, data, folder, classPath, source] = process.argv.slice(2);
const broker = spawn('java', ['-XX:TieredStopAtLevel=1', '-cp', classPath, source, `${data}/admin`], { stdio: ['pipe', 'pipe', 'inherit'] });
const [url] = await once(createInterface(broker.stdout), 'line');
const api = apiAt(url);
const { page, faults, click, see, shoot, logIn, open } = await browse(url, executablePath, folder);
after(() => broker.stdin.end());

const card = heading => page.locator('.card').filter({ has: page.locator('h2, summary').getByText(heading, { exact: true }) });
const row = (name, within = page) => within.getByRole('row', { name });

async function submit(heading, fields, label = 'Save') {
  for (const [name, value] of Object.entries(fields)) {
    const field = card(heading).locator(`[name="${name}"]`);
    await ((await field.evaluate(element => element.options)) ? field.selectOption(value) : field.fill(value));
  }
  await click(label, card(heading));
  await card(heading).getByRole('button', { name: label, exact: true, disabled: false }).waitFor();
}

test('one branch in doubt is committed and the other rolled back', async () => {
  await page.goto(url);
  await logIn();
  await open('Transactions');
  await row('1:bb:01').waitFor();
  await shoot('in-doubt');
  await click('Commit', row('1:aa:01'));
  await row('1:aa:01').waitFor({ state: 'detached' });
  await click('Roll back', row('1:bb:01'));
  await see('No branch is in doubt.');
  assert.deepEqual((await api('GET', 'queues/%2F/payments/messages')).items.map(item => item.payload), ['aa']);
});

test('a form changes only what is filled in, and keeps no password', async () => {
  await open('Admin');
  await submit('Vhosts', { name: 'shop', default_queue_type: 'quorum' });
  await submit('Vhosts', { name: 'shop', description: 'The web shop' });
  await row('shop The web shop quorum').waitFor();

  await submit('Users', { name: 'anna', password: 'anna', tags: 'monitoring' });
  await submit('Users', { name: 'anna', tags: 'monitoring, policymaker' });
  await submit('Users', { name: 'till', tags: 'management' });
  await submit('Users', { name: 'till', tags: 'none' });
  const till = (await api('GET', 'definitions')).users.find(user => user.name === 'till');
  assert.deepEqual([till.password_hash, till.tags], ['', []]);

  await submit('Permissions', { user: 'anna', vhost: 'shop', read: '(' });
  await see('is not a valid regular expression');
  await submit('Permissions', { read: '^(anna|amq)' });
  await row('anna shop .* .* ^(anna|amq)').waitFor();
  await shoot('admin-forms');
});

test('an export brings back what was deleted', async () => {
  const [download] = await Promise.all([page.waitForEvent('download'), click('Export')]);
  const buffer = await readFile(await download.path());
  for (const [heading, name] of [['Permissions', 'anna'], ['Users', 'anna'], ['Vhosts', 'shop']]) {
    await click('Delete', row(name, card(heading)));
    await row(name, card(heading)).waitFor({ state: 'detached' });
  }
  await page.locator('[name=file]').setInputFiles({ name: 'definitions.json', mimeType: 'application/json', buffer });
  await click('Import');
  await row('anna shop .* .* ^(anna|amq)').waitFor();
});

test('a policymaker works in its own vhost, with its defaults', async () => {
  await click('Log out');
  await page.locator('.login').waitFor();
  await logIn('anna');
  await open('Queues');
  assert.equal(await page.locator('nav').getByRole('link', { name: 'Admin' }).count(), 0);
  await page.getByText('Add a queue').click();
  await submit('Add a queue', { vhost: 'shop', name: 'anna.in' }, 'Add');
  await row('anna.in shop quorum').waitFor();

  await open('Policies');
  await submit('Policies', { vhost: 'shop', name: 'cap', pattern: '^anna', definition: '{"max-length": 9}' });
  await row('cap shop').waitFor();
  await shoot('policy-form');
  assert.equal((await api('GET', 'queues/shop/anna.in')).policy, 'cap');
  await click('Delete', row('cap shop'));
  await row('cap shop').waitFor({ state: 'detached' });

  await open('Shovels');
  await page.getByText('Add or replace a shovel').click();
  await submit('Add or replace a shovel', { vhost: 'shop', name: 'on', 'src-name': 'anna.in', 'dest-name': 'anna.out' });
  await row(/anna.out amqp:\/\/\/shop running/).waitFor();
  await shoot('shovel-form');
});

test('a message with odd headers is shown like any other', async () => {
  const headers = { 'x-exception': { toString: 1 }, 'x-death': [{ queue: { toString: 1 } }] };
  await api('PUT', 'queues/shop/anna.odd', {});
  await api('POST', 'exchanges/shop/amq.default/publish', { routing_key: 'anna.odd', properties: { headers }, payload: 'odd one', payload_encoding: 'string' });
  await open('Queues');
  await page.getByRole('link', { name: 'anna.odd' }).click();
  await see('odd one');
  await shoot('queue');
  assert.deepEqual(faults, []);
});
