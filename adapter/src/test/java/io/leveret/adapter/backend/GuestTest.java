package io.leveret.adapter.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GuestTest {
  private final List<Thread> serversPool = new ArrayList<>();

  @Test
  void aThreadThatTheServerMakesAsItIsCalledDoesNotKeepTheRarsLoader() throws Exception {
    WeakReference<ClassLoader> rar = callTheServerFromALoaderOfItsOwn();

    await()
        .atMost(Duration.ofSeconds(50))
        .until(
            () -> {
              System.gc();
              return rar.refersTo(null);
            });
    assertThat(serversPool).hasSize(1);
  }

  private WeakReference<ClassLoader> callTheServerFromALoaderOfItsOwn() throws Exception {
    URL[] classes = {Guest.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader rar = new URLClassLoader(classes, null)) {
      Class<?> step = rar.loadClass(Guest.Step.class.getName());
      Object growPool =
          Proxy.newProxyInstance(
              rar,
              new Class<?>[] {step},
              (self, method, arguments) -> serversPool.add(new Thread(() -> {})));
      rar.loadClass(Guest.class.getName()).getMethod("run", step).invoke(null, growPool);
      return new WeakReference<>(rar);
    }
  }
}
