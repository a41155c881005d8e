// Usage: console.mjs CONSOLE_URL CHROMIUM FOLDER_FOR_SCREENSHOTS
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { apiAt, browse } from './browser.mjs';

const [url, executablePath, folder] = process.argv.slice(2);
const MARKUP = '<img src=x onerror=alert(1)>';

const api = apiAt(url);
const order = payload =>
  api('POST', 'exchanges/%2F/orders/publish', { routing_key: 'order.created', properties: { content_type: 'text/plain' }, payload, payload_encoding: 'string' });

async function until(condition) {
  for (let tries = 0; !(await condition().catch(() => false)); tries++) {
    assert.ok(tries < 300, `${condition}`);
    await new Promise(resolve => setTimeout(resolve, 100));
  }
}
const holds = (queue, count) => until(async () => (await api('GET', `queues/%2F/${queue}`)).messages === count);

const { page, faults, click, see, shoot, logIn, open } = await browse(url, executablePath, folder);
const emailBean = () => page.getByRole('row', { name: /EmailBean/ });

test('a wrong password is refused and the right one logs in', async () => {
  await page.goto(url);
  await logIn('guest', 'wrong');
  await see('The login was refused.');
  await logIn();
  await see('order-email');
});

test('the tracer draws which bindings match', async () => {
  await open('Route tracer');
  await page.getByLabel('Exchange').fill('orders');
  await page.getByLabel('Routing key').fill('order.cancelled');
  await click('Trace');
  await page.locator('.trace .hit', { hasText: 'order-audit' }).waitFor();
  assert.match(await page.locator('.trace .miss').textContent(), /order-email/);
  await shoot('tracer');
});

test('a paused MDB leaves its messages, and a dead letter is replayed to it', async () => {
  await order('{"order": 1042, "item": "poison ivy", "note": "<b>Gift wrap</b>, please"}');
  await holds('DLQ', 1);
  await open('MDBs');
  await click('Pause', emailBean());
  await emailBean().getByText('paused').waitFor();
  await shoot('mdbs');

  await open('Queues');
  await page.getByRole('link', { name: 'DLQ' }).click();
  await see('IllegalArgumentException: This order is poison');
  await see('<b>Gift wrap</b>');
  await page.screenshot({ path: `${folder}/dead-letter.png`, clip: { x: 0, y: 0, width: 1280, height: 550 } });
  await click('Replay');
  await see('Moved 1.');
  for (let i = 0; i < 300; i++) await order(`${i} carrots`);
  await holds('order-audit', 0);
  assert.equal((await api('GET', 'queues/%2F/order-email')).messages_ready, 301);
  assert.equal((await api('GET', 'queues/%2F/DLQ')).messages, 0);

  await open('MDBs');
  await click('Resume', emailBean());
  await holds('order-email', 0);
  await holds('DLQ', 1);
});

test('a shovel shows why it is held up, without its password, and moves messages once it is right', async () => {
  const { port } = (await api('GET', 'overview')).listeners.find(listener => listener.protocol === 'amqp');
  await api('PUT', 'queues/%2F/burrow', { durable: true });
  await api('POST', 'exchanges/%2F/amq.default/publish', { routing_key: 'burrow', properties: {}, payload: 'soil', payload_encoding: 'string' });
  await open('Shovels');
  await page.getByText('Add or replace a shovel').click();
  const row = page.getByRole('row', { name: /digger/ });
  for (const [password, outcome] of [['not-this-one', 'ACCESS_REFUSED'], ['guest', 'running']]) {
    await page.getByLabel('Shovel name').fill('digger');
    await page.getByLabel('Source URI').fill(`amqp://guest:${password}@127.0.0.1:${port}`);
    await page.getByLabel('Source name').fill('burrow');
    await page.getByLabel('Destination name').fill('mound');
    await click('Save');
    await row.getByText(outcome).waitFor();
    assert.doesNotMatch(await row.textContent(), /not-this-one|guest:/);
    await shoot(`shovel-${outcome.toLowerCase()}`);
  }
  await holds('mound', 1);
  await click('Delete', row);
  await see('No shovel is defined.');
});

test('a bridge shows why it is held up', async () => {
  await open('Bridges');
  const row = page.getByRole('row', { name: /legacy/ });
  await row.getByText('JNDI has no jms/missing').waitFor({ timeout: 60_000 });
  await row.getByText('retrying').waitFor();
  await shoot('bridges');
});

test('every page draws, offline and without a fault', async () => {
  for (const [name, text] of [['Exchanges', 'amq.topic'], ['Connections', 'the server'], ['Transactions', 'No branch'], ['Policies', 'None.'], ['Admin', 'administrator'], ['Overview', 'order-audit']]) {
    await open(name);
    await page.locator('main').getByText(text).first().waitFor();
    await shoot(name.toLowerCase());
  }
  await api('PUT', `queues/%2F/${encodeURIComponent(MARKUP)}`, {});
  await open('Queues');
  await page.getByRole('link', { name: MARKUP }).click();
  await see('No message is ready.');
  assert.equal(await page.locator('main img').count(), 0);
  assert.deepEqual(faults, []);
});
