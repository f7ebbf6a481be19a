import {
  ApiError,
  iamActionOf,
  isJson,
  jsonOf,
  jsonReply,
  parseXml,
  textAt,
  xmlReply,
  type Call,
  type Reply,
} from './wire.js';

export function denied(call: Call): ApiError {
  const general = isJson(call) ? 'AccessDeniedException' : 'AccessDenied';
  const code = call.service === 'ec2' ? 'UnauthorizedOperation' : general;
  return new ApiError(code, `User is not authorized to perform: ${iamActionOf(call)}`, 403);
}

export function expired(call: Call): ApiError {
  if (call.service === 'ec2') return new ApiError('RequestExpired', 'Request has expired.');
  if (call.service === 's3') return new ApiError('ExpiredToken', 'The provided token has expired.');
  const code = isJson(call) ? 'ExpiredTokenException' : 'ExpiredToken';
  return new ApiError(code, 'The security token included in the request is expired', 403);
}

export function throttled(call: Call): ApiError {
  if (call.service === 'ec2') return new ApiError('RequestLimitExceeded', 'Request limit exceeded.', 503);
  if (call.service === 's3') return new ApiError('SlowDown', 'Please reduce your request rate.', 503);
  if (call.service === 'tagging') return new ApiError('ThrottledException', 'Rate exceeded');
  const code = isJson(call) ? 'ThrottlingException' : 'Throttling';
  return new ApiError(code, 'Rate exceeded', call.protocol === 'rest-json' ? 429 : 400);
}

/** Throws the error that one of moto's answers holds. */
export function successful(reply: Reply, action: string): Reply {
  if (reply.status < 300) return reply;
  const fail = (code = 'InternalError', message = `moto failed at ${action}`): ApiError =>
    new ApiError(code, message, reply.status);
  if (reply.body.toString().startsWith('{')) {
    const { __type, message, Message } = jsonOf(reply) as Partial<Record<string, string>>;
    throw fail(__type?.split('#').at(-1), message ?? Message);
  }
  const answer = parseXml(reply.body);
  const [code, message] = ['Code', 'Message'].map(
    (name) =>
      textAt(answer, `Errors.Error.${name}`) ?? textAt(answer, `Error.${name}`) ?? textAt(answer, name),
  );
  throw fail(code, message);
}

/** An error in the shape of the call's protocol. EC2 and S3 each have one of their own. */
export function errorReply(call: Call, { code, message, status }: ApiError, RequestId: string): Reply {
  if (call.protocol === 'json') return jsonReply({ __type: code, Message: message }, status);
  if (call.protocol === 'rest-json') {
    const headers = { 'content-type': 'application/json', 'x-amzn-errortype': code };
    return { status, headers, body: JSON.stringify({ message }) };
  }
  const error = { Code: code, Message: message };
  if (call.service === 'ec2')
    return xmlReply('Response', { Errors: { Error: error }, RequestID: RequestId }, status);
  if (call.service === 's3') return xmlReply('Error', { ...error, RequestId }, status);
  return xmlReply('ErrorResponse', { Error: { Type: 'Sender', ...error }, RequestId }, status);
}
