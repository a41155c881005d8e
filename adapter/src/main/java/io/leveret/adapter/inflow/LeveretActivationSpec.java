package io.leveret.adapter.inflow;

import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import org.jspecify.annotations.Nullable;

/** An MDB's activation properties, as they were written. {@link MdbConfig} gives them meaning. */
public final class LeveretActivationSpec extends ActivationProperties implements ActivationSpec {
  private static final long serialVersionUID = 1L;

  private transient @Nullable ResourceAdapter adapter;

  @Override
  public void validate() throws InvalidPropertyException {
    MdbConfig unused = config();
  }

  MdbConfig config() throws InvalidPropertyException {
    return MdbConfig.of(properties());
  }

  Spellings properties() {
    return new Spellings(given());
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }
}
