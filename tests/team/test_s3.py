"""A bucket in a real MinIO, with credentials from each link of the AWS chain."""

import hashlib
import json
import socket
import uuid
from urllib.parse import parse_qs

from fleet import EVERY_TEST, PATIENT, Checkout, TeamCase, part, recorded, scratch_folder, unrecorded
from harness import Done
from servers import BUCKET, KEY, SECRET, Request, minio, serve

KEYS = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
ROLE = json.dumps({"AccessKeyId": KEY, "SecretAccessKey": SECRET})
STS_ANSWER = (
    f"<R><Credentials><AccessKeyId>{KEY}</AccessKeyId><SecretAccessKey>{SECRET}</SecretAccessKey></Credentials></R>"
)


class Bucket(TeamCase):
    def setUp(self) -> None:
        store = f"s3://{BUCKET}/team a+b/é/{uuid.uuid4()}"
        self.env = {"BR_STORE": store + PATIENT, "AWS_ENDPOINT_URL_S3": minio()}
        self.main = recorded()
        self.succeed(self.index(self.main, "push", KEYS), "pushed 1 index")

    def index(self, project: Checkout, action: str, env: dict[str, str]) -> Done:
        done = project.br("index", action, env=self.env | env)
        self.assertNotIn("quince", done.out + done.err)
        return done

    def pull(self, says: str = "pulled", **env: str) -> None:
        self.succeed(self.index(unrecorded(), "pull", env), says)

    def test_shallow_clone_with_another_home_runs_only_its_change(self) -> None:
        self.main.git("switch", "-qc", "change")
        self.main.edit(1)
        self.main.commit()
        clone = self.main.clone("--depth=1")
        self.assert_ran(clone.check(self.env | KEYS | {"HOME": str(scratch_folder())}), part(1))
        for path in (clone.root / ".blastradius").rglob("*"):
            self.assertFalse(path.is_file() and b"quince" in path.read_bytes(), path)

    def test_listing_is_paged(self) -> None:
        """The first page holds a hundred."""
        clone, other = self.main.clone(), recorded()
        other.edit(0)
        for _ in range(100):
            self.succeed(self.index(other, "push", KEYS))
        self.succeed(self.index(clone, "pull", KEYS), "nearest")

    def test_wrong_or_missing_credentials_are_a_miss(self) -> None:
        self.pull("403, SignatureDoesNotMatch", **KEYS | {"AWS_SECRET_ACCESS_KEY": "quince-typo"})
        self.pull("no AWS credentials were found")
        self.pull("403", **KEYS | {"AWS_SESSION_TOKEN": "quince-token"})

    def test_profile_as_people_save_it(self) -> None:
        keys = f"aws_access_key_id={KEY}\r\n  AWS_Secret_Access_Key = {SECRET}\r\n"
        text = f"\ufeff[default]\r\naws_session_token = {'x' * 2000}\r\n\r\n# ours\r\n[ci]\r\n{keys}"
        self.pull(AWS_PROFILE="ci", AWS_SHARED_CREDENTIALS_FILE=str(self.main.write("credentials", text)))

    def test_profile_with_a_role_gets_a_session_from_minio(self) -> None:
        keys = f"[default]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"
        role = "[profile ci]\nrole_arn = arn:aws:iam::1:role/ci\nsource_profile = default\n"
        config = str(self.main.write("config", keys + role))
        self.pull("STS: ", AWS_PROFILE="ci", AWS_CONFIG_FILE=config)
        self.pull(AWS_PROFILE="ci", AWS_CONFIG_FILE=config, AWS_ENDPOINT_URL_STS=minio())

    def test_web_identity(self) -> None:
        def sts(request: Request) -> tuple[int, str]:
            form = parse_qs(request.body)
            is_right = (form["Action"], form["WebIdentityToken"]) == (["AssumeRoleWithWebIdentity"], ["quince&jwt"])
            return (200, STS_ANSWER) if is_right else (403, f"<E><Code>Denied</Code>{form['WebIdentityToken']}</E>")

        env = {"AWS_ROLE_ARN": "arn:aws:iam::1:role/ci", "AWS_ENDPOINT_URL_STS": serve(self, sts)}
        self.pull(AWS_WEB_IDENTITY_TOKEN_FILE=str(self.main.write("token", "quince&jwt\n")), **env)
        self.pull("403, Denied", AWS_WEB_IDENTITY_TOKEN_FILE=str(self.main.write("token", "quince-old")), **env)

    def test_container_role(self) -> None:
        address = serve(
            self, lambda request: (200, ROLE) if request.headers["Authorization"] == "quince" else (401, "")
        )
        env = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{address}/role"}
        self.pull(AWS_CONTAINER_AUTHORIZATION_TOKEN="quince", **env)
        self.pull(AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=str(self.main.write("token", "quince\n")), **env)
        self.pull("the container's role: HTTP status 401", **env)

    def test_instance_role(self) -> None:
        def metadata(request: Request) -> tuple[int, str]:
            if (request.method, request.path) == ("PUT", "/latest/api/token"):
                return 200, "quince"
            if request.headers["X-aws-ec2-metadata-token"] != "quince":
                return 401, ""
            return 200, {"": "builder", "builder": ROLE}[request.path.split("/iam/security-credentials/")[1]]

        address = serve(self, metadata)
        self.pull("no AWS credentials", AWS_EC2_METADATA_SERVICE_ENDPOINT=address)
        self.pull(AWS_EC2_METADATA_SERVICE_ENDPOINT=address, AWS_EC2_METADATA_DISABLED="false")


class BadBucket(TeamCase):
    def pull(self, endpoint: str, says: str, *options: str) -> None:
        arguments = ("index", "pull", "--store", f"s3://b/p{PATIENT}", "--store-endpoint", endpoint, *options)
        done = self.succeed(unrecorded().br(*arguments, env=KEYS), says)
        self.assertNotIn("quince", done.err)

    def test_silent_server_is_a_miss(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as silent:
            endpoint = f"http://127.0.0.1:{silent.getsockname()[1]}"
            done = unrecorded().check(KEYS, store="s3://b/p?timeout=1", store_endpoint=endpoint)
        self.assert_ran(done, EVERY_TEST, says="longer than 1 s")

    def test_other_answers_are_a_miss(self) -> None:
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            self.pull(f"http://127.0.0.1:{closed.getsockname()[1]}", "connect")
        self.pull(serve(self, lambda _: (200, "<html>Sign in</html>")), "not a bucket's listing")
        self.pull(serve(self, lambda request: (400, f"<E><Code>{request.headers}</Code></E>")), "status 400")
        endless = "<ListBucketResult>" + "<Key>p/br1-x</Key>" * 999 + "<NextContinuationToken>t</NextContinuationToken>"
        self.pull(serve(self, lambda _: (200, endless + "</ListBucketResult>")), "no index")

    def test_request_is_signed_for_the_region(self) -> None:
        seen: list[Request] = []
        self.pull(serve(self, lambda request: (seen.append(request), (404, ""))[1]), "404", "--store-region=eu-west-3")
        self.assertIn("/eu-west-3/s3/aws4_request", seen[0].headers["Authorization"])
        self.assertEqual(seen[0].headers["x-amz-content-sha256"], hashlib.sha256().hexdigest())

    def test_password_in_an_address_is_refused_unseen(self) -> None:
        for option in ("--store=s3://key:quince@bucket", "--store-endpoint=http://key:quince@127.0.0.1"):
            done = unrecorded().br("index", "pull", option)
            self.assert_refused(done, "no credentials")
            self.assertNotIn("quince", done.err)
