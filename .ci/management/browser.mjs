// One page in headless Chromium, with the faults that it has shown.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { chromium } from 'playwright-core';

/** Gives a function that calls the HTTP API as guest, and expects success. */
export const apiAt = url => (method, path, body) =>
  fetch(`${url}/api/${path}`, { method, headers: { authorization: `Basic ${btoa('guest:guest')}` }, body: JSON.stringify(body) })
    .then(async response => (assert.ok(response.ok, path), JSON.parse((await response.text()) || 'null')));

/** The page may ask for nothing but addresses that start with the one given. */
export async function browse(url, executablePath, folder) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  page.on('pageerror', error => faults.push(error.stack));
  page.on('console', line => /Content.Security/.test(line.text()) && faults.push(line.text()));
  page.on('request', request => request.url().startsWith(url) || faults.push(`it asked for ${request.url()}`));
  page.on('dialog', dialog => (dialog.type() === 'alert' && faults.push('markup ran'), dialog.accept()));
  after(() => browser.close());
  return {
    page,
    faults,
    click: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    see: text => page.getByText(text).first().waitFor(),
    shoot: name => page.screenshot({ path: `${folder}/${name}.png` }),
    async logIn(user = 'guest', password = user) {
      await page.getByLabel('User').fill(user);
      await page.getByLabel('Password').fill(password);
      await page.getByRole('button', { name: 'Log in' }).click();
    },
    async open(name) {
      await page.locator('nav').getByRole('link', { name }).click();
      await page.locator('h1', { hasText: name }).waitFor();
    },
  };
}
