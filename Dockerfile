# One image for each deployable:  docker build --target social --tag nythros/social .
ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --workspace --bin 'nythros*'
# All that a program needs at run time: the C library, and root certificates for rediss://.
RUN mkdir /runtime \
 && for library in $(ldd target/release/nythros | grep -o '/[^ ]*'); do cp -L --parents "$library" /runtime; done \
 && cp --parents /etc/ssl/certs/ca-certificates.crt /runtime

FROM scratch AS runtime
COPY --from=build /runtime /
ENV PATH=/usr/local/bin
USER 65532:65532

FROM runtime AS auth-token
COPY --from=build /source/target/release/nythros-auth-token /usr/local/bin/
ENTRYPOINT ["nythros-auth-token"]

FROM runtime AS social
COPY --from=build /source/target/release/nythros-social /usr/local/bin/
ENTRYPOINT ["nythros-social"]

FROM runtime AS auction-ledger
COPY --from=build /source/target/release/nythros-auction-ledger /usr/local/bin/
ENTRYPOINT ["nythros-auction-ledger"]

FROM runtime AS mail
COPY --from=build /source/target/release/nythros-mail /usr/local/bin/
ENTRYPOINT ["nythros-mail"]

FROM runtime AS quest
COPY --from=build /source/target/release/nythros-quest /usr/local/bin/
ENTRYPOINT ["nythros-quest"]

FROM runtime AS leaderboard
COPY --from=build /source/target/release/nythros-leaderboard /usr/local/bin/
ENTRYPOINT ["nythros-leaderboard"]

FROM runtime AS ops
COPY --from=build /source/target/release/nythros-ops /usr/local/bin/
ENTRYPOINT ["nythros-ops"]

FROM runtime AS world
COPY --from=build /source/target/release/nythros-world /usr/local/bin/
ENTRYPOINT ["nythros-world"]

FROM runtime AS edge
COPY --from=build /source/target/release/nythros-edge /usr/local/bin/
ENTRYPOINT ["nythros-edge"]

FROM runtime AS cli
COPY --from=build /source/target/release/nythros /usr/local/bin/
ENTRYPOINT ["nythros"]
