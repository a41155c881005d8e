package io.leveret.broker.management.api;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Rule;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.policy.Policy;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import java.util.Optional;

/** Policies and operator policies. */
record PoliciesApi(Context broker) {
  void addTo(Router router) {
    addPolicies(router, "/api/policies", false);
    addPolicies(router, "/api/operator-policies", true);
  }

  private void addPolicies(Router router, String path, boolean operator) {
    Role changes = operator ? Role.ADMINISTRATOR : Role.POLICYMAKER;
    router.addListing(
        path,
        Role.MANAGEMENT,
        request ->
            Listing.ofJson(
                request,
                broker.vhosts(request).stream()
                    .flatMap(vhost -> Export.policies(vhost, operator))));
    router.add(
        "GET " + path + "/:vhost/:name",
        Role.POLICYMAKER,
        request -> policy(request, operator).orElseThrow(HttpError::notFound));
    router.add("PUT " + path + "/:vhost/:name", changes, request -> put(request, operator));
    router.add(
        "DELETE " + path + "/:vhost/:name",
        changes,
        request -> {
          broker.apply(
              new Edit.DeletePolicy(
                  request.path("vhost"),
                  policy(request, operator).orElseThrow(HttpError::notFound).text("name"),
                  operator));
          return Response.NO_CONTENT;
        });
  }

  private Optional<JsonObject> policy(Request request, boolean operator) {
    return Export.policies(broker.vhost(request, Role.ADMINISTRATOR), operator)
        .filter(policy -> policy.text("name").equals(request.path("name")))
        .findAny();
  }

  private Response put(Request request, boolean operator) {
    boolean existed = policy(request, operator).isPresent();
    Policy policy = Entries.policy(request.path("name"), operator, request.json());
    if (policy.definition().isEmpty()) {
      throw new IllegalArgumentException("'definition' sets nothing");
    } else if (policy.diverts() && !request.is(Role.ADMINISTRATOR)) {
      checkDiversion(request, policy);
    }
    broker.apply(
        new Edit.Named(
            "policy '" + policy.name() + "'", new Edit.PutPolicy(request.path("vhost"), policy)));
    return Response.put(existed);
  }

  /** Asks for what a declaration with these arguments would, on names that are yet to come too. */
  private void checkDiversion(Request request, Policy policy) {
    Rule read = requireNonNull(request.account().permissions().get(request.path("vhost"))).read();
    if (!read.covers(policy.pattern())) {
      throw HttpError.notAuthorised(
          "user '%s' may divert only messages that it may read, so the policy's pattern must be its read permission, '%s'"
              .formatted(request.user(), read));
    }
    Grant grant = broker.grant(request);
    policy.targets().forEach(to -> grant.check(Grant.Permission.WRITE, Grant.Kind.EXCHANGE, to));
  }
}
