package io.leveret.broker.management.api;

import io.leveret.broker.access.Account;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.management.definitions.Entries;
import io.leveret.broker.management.definitions.Export;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Users and their permissions. No listing here shows the hash of a password. */
record UsersApi(Context broker) {
  static void addWhoami(Router router, NodeFacts node) {
    router.add(
        "GET /api/whoami",
        Role.MANAGEMENT,
        request ->
            JsonObject.of("name", request.user())
                .put("tags", request.account().user().tags())
                .put("is_internal_user", true)
                .putIfPresent("node", node.cluster == null ? null : node.name()));
  }

  void addTo(Router router) {
    router.add(
        "GET /api/users",
        Role.ADMINISTRATOR,
        request -> Listing.ofJson(request, accounts().map(Export::user)));
    router.add(
        "GET /api/users/without-permissions",
        Role.ADMINISTRATOR,
        request -> accounts().filter(account -> account.permissions().isEmpty()).map(Export::user));
    router.add(
        "GET /api/users/:user", Role.ADMINISTRATOR, request -> Export.user(account(request)));
    router.add(
        "PUT /api/users/:user",
        Role.ADMINISTRATOR,
        request -> {
          Account existing = broker.users().all().get(request.path("user"));
          broker.apply(
              new Edit.PutUser(Entries.user(request.path("user"), request.json(), existing)));
          return Response.put(existing != null);
        });
    router.add(
        "DELETE /api/users/:user",
        Role.ADMINISTRATOR,
        request -> done(Stream.of(new Edit.DeleteUser(account(request).user().name()))));
    router.add(
        "POST /api/users/bulk-delete",
        Role.ADMINISTRATOR,
        request ->
            done(
                request.json().words("users").stream()
                    .distinct()
                    .filter(broker.users().all()::containsKey)
                    .map(Edit.DeleteUser::new)));
    addListings(router, "permissions", Export::permissions);
    addListings(router, "topic-permissions", Export::topicPermissions);
    String own = " /api/permissions/:vhost/:user";
    router.add(
        "GET" + own, Role.ADMINISTRATOR, request -> granted(request, Export::permissions).get(0));
    router.add(
        "PUT" + own,
        Role.ADMINISTRATOR,
        request ->
            put(
                request,
                Export::permissions,
                Entries.permissions(request.path("user"), request.path("vhost"), request.json())));
    router.add(
        "DELETE" + own,
        Role.ADMINISTRATOR,
        request ->
            done(
                granted(request, Export::permissions).stream()
                    .map(may -> new Edit.ClearPermissions(may.text("user"), may.text("vhost")))));
    String topics = " /api/topic-permissions/:vhost/:user";
    router.add(
        "GET" + topics, Role.ADMINISTRATOR, request -> granted(request, Export::topicPermissions));
    router.add(
        "PUT" + topics,
        Role.ADMINISTRATOR,
        request ->
            put(
                request,
                Export::topicPermissions,
                Entries.topicPermissions(
                    request.path("user"), request.path("vhost"), request.json())));
    for (String path : List.of(topics, topics + "/:exchange")) {
      router.add(
          "DELETE" + path,
          Role.ADMINISTRATOR,
          request ->
              done(
                  granted(request, Export::topicPermissions).stream()
                      .filter(
                          may ->
                              !request.hasPath("exchange")
                                  || may.text("exchange").equals(request.path("exchange")))
                      .map(
                          may ->
                              new Edit.ClearTopicPermissions(
                                  may.text("user"), may.text("vhost"), may.text("exchange")))));
    }
  }

  private void addListings(Router router, String kind, Function<Account, Stream<JsonObject>> of) {
    router.add("GET /api/" + kind, Role.ADMINISTRATOR, request -> accounts().flatMap(of));
    router.add(
        "GET /api/users/:user/" + kind, Role.ADMINISTRATOR, request -> of.apply(account(request)));
    router.add(
        "GET /api/vhosts/:vhost/" + kind,
        Role.ADMINISTRATOR,
        request -> in(broker.vhost(request).name(), accounts().flatMap(of)));
  }

  private Response put(Request request, Function<Account, Stream<JsonObject>> of, Edit edit) {
    boolean existed =
        !in(
                request.path("vhost"),
                Stream.ofNullable(broker.users().all().get(request.path("user"))).flatMap(of))
            .isEmpty();
    broker.apply(edit);
    return Response.put(existed);
  }

  private List<JsonObject> granted(Request request, Function<Account, Stream<JsonObject>> of) {
    List<JsonObject> granted = in(request.path("vhost"), of.apply(account(request)));
    return HttpError.found(granted.isEmpty() ? null : granted);
  }

  private static List<JsonObject> in(String vhost, Stream<JsonObject> permissions) {
    return permissions.filter(may -> may.text("vhost").equals(vhost)).toList();
  }

  private Response done(Stream<? extends Edit> edits) {
    broker.apply(edits.toArray(Edit[]::new));
    return Response.NO_CONTENT;
  }

  private Stream<Account> accounts() {
    return broker.administration().accounts().values().stream();
  }

  private Account account(Request request) {
    return HttpError.found(broker.users().all().get(request.path("user")));
  }
}
